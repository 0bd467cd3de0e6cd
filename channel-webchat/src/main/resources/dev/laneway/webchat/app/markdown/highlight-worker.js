const workerScope = /** @type {any} */ (self);
workerScope.importScripts("/lib/highlightjs/highlight.min.js");

/** @type {Record<string, string>} */
const ESCAPES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

self.onmessage = ({ data: { code, language }, ports: [replyPort] }) => {
  if (!workerScope.hljs.getLanguage(language)) {
    replyPort.postMessage([["", code]]);
    return;
  }
  // Parses the library's HTML into runs here, so the page never inserts markup.
  const classes = [];
  const runs = [];
  for (const [fragment, className] of workerScope.hljs
    .highlight(code, { language })
    .value.matchAll(/<span class="([^"]*)">|<\/span>|[^<]+/g)) {
    if (className !== undefined) classes.push(className);
    else if (fragment === "</span>") classes.pop();
    else
      runs.push([
        classes.at(-1) ?? "",
        fragment.replace(/&[^;]+;/g, (/** @type {string} */ entity) => ESCAPES[entity]),
      ]);
  }
  replyPort.postMessage(runs);
};
