/** @type {Worker | undefined} */
let worker;

/**
 * Splits `code` into [CSS class, text] runs. It runs in a worker, so loading or running a grammar
 * cannot block the page.
 * @param {string} code
 * @param {string} language
 * @returns {Promise<[string, string][]>}
 */
export function highlightCode(code, language) {
  worker ??= new Worker("/app/markdown/highlight-worker.js");
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ code, language }, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      resolve(data);
    };
  });
}
