import { downloadUrl } from "../download.js";
import { UserError } from "../errors.js";
import { formatSize } from "../format.js";
import { renderIcon } from "../icons.js";
import { guard, html, nothing, until } from "../lit.js";

/** @import { Connection } from "../connection.js" */
/** @import { StoredFile, Upload } from "../protocol.js" */
/** @import { Display } from "../display.js" */

/** Image types that cannot contain scripts. Other types are offered only as downloads. */
const INLINE_IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;

/**
 * @param {File} file
 * @returns {Promise<Upload>}
 */
export function readUpload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ fileName: file.name, mimeType: file.type, content: String(reader.result) });
    reader.onerror = () => reject(new UserError(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

/**
 * The stored files of one session. They are fetched serially, so that they do not delay streamed
 * text.
 */
export class SessionFiles {
  #connection;
  #display;
  #session;
  /** @type {Map<string, Promise<string>>} */
  #urls = new Map();
  /** @type {Promise<unknown>} */
  #previousFetch = Promise.resolve();

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {{key: string}} session
   */
  constructor(connection, display, session) {
    this.#connection = connection;
    this.#display = display;
    this.#session = session;
  }

  close() {
    for (const url of this.#urls.values()) url.then(URL.revokeObjectURL, () => {});
    this.#urls.clear();
  }

  /** @param {StoredFile[]} files */
  render(files) {
    return files.length
      ? html`<div class="files">
          ${files.map((file) => guard([this, file.id], () => this.#renderFile(file)))}
        </div>`
      : nothing;
  }

  /** @param {StoredFile} file */
  #renderFile(file) {
    const download = () =>
      this.#display.runAction(
        this.#getObjectUrl(file).then((href) => downloadUrl(href, file.name)),
      );
    const chip = html`<button type="button" class="chip" @click=${download}>
      ${renderIcon("file")}<bdi>${file.name}</bdi><small>${formatSize(file.size)}</small>
    </button>`;
    if (!INLINE_IMAGE_TYPE.test(file.mediaType)) return chip;
    const renderImage = (/** @type {string} */ url) =>
      html`<a href=${url} target="_blank"><img src=${url} alt=${file.name} /></a>`;
    return html`${until(
      this.#getObjectUrl(file).then(renderImage, () => chip),
      chip,
    )}`;
  }

  /** @param {StoredFile} file */
  #getObjectUrl(file) {
    let url = this.#urls.get(file.id);
    if (!url) {
      url = this.#previousFetch.then(() => this.#fetchObjectUrl(file));
      this.#urls.set(file.id, url);
      this.#previousFetch = url.catch(() => this.#urls.delete(file.id));
    }
    return url;
  }

  /** @param {StoredFile} file */
  async #fetchObjectUrl({ id, mediaType }) {
    const { content } = await this.#connection.request("chat.file", {
      sessionKey: this.#session.key,
      id,
    });
    const binary = atob(content);
    const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
    return URL.createObjectURL(
      new Blob([bytes], {
        type: INLINE_IMAGE_TYPE.test(mediaType) ? mediaType : "application/octet-stream",
      }),
    );
  }
}
