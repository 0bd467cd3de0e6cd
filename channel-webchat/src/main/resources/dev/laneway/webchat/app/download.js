/**
 * Makes the browser save the content of `url` as a file.
 * @param {string} url
 * @param {string} fileName
 */
export function downloadUrl(url, fileName) {
  Object.assign(document.createElement("a"), { href: url, download: fileName }).click();
}
