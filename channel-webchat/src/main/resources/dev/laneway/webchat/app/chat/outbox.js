import { DisconnectedError } from "../connection.js";
import { describeError } from "../errors.js";
import { generateId } from "../format.js";
import { loadValue, saveValue } from "../tab-storage.js";

/** @import { Connection } from "../connection.js" */
/** @import { Upload } from "../protocol.js" */
/** @import { Display } from "../display.js" */
/** @typedef {{idempotencyKey: string, sessionKey: string, message: string, attachments: Upload[], errorMessage?: string}} OutboxItem */

/**
 * Messages that the gateway has not acknowledged. Each is resent with the same idempotency key
 * after a reconnect or reload, so it is neither lost nor duplicated.
 */
export class Outbox {
  /** @type {OutboxItem[]} */
  items;

  #connection;
  #display;
  #storageKey;

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {string} identity
   */
  constructor(connection, display, identity) {
    this.#connection = connection;
    this.#display = display;
    this.#storageKey = `outbox.${identity}`;
    this.items = loadValue(this.#storageKey, []);
    addEventListener("beforeunload", (event) => {
      if (this.items.length) event.preventDefault();
    });
  }

  /**
   * @param {string} sessionKey
   * @param {string} message
   * @param {Upload[]} attachments
   */
  add(sessionKey, message, attachments = []) {
    const item = { idempotencyKey: generateId(), sessionKey, message, attachments };
    this.items.push(item);
    this.send(item);
    return item.idempotencyKey;
  }

  resendPending() {
    for (const item of this.items) if (!item.errorMessage) this.send(item);
  }

  /** @param {OutboxItem} item */
  async send(item) {
    item.errorMessage = undefined;
    this.#persistAndRender();
    try {
      await this.#connection.request("chat.send", item);
      this.remove(item);
    } catch (error) {
      if (error instanceof DisconnectedError) return;
      item.errorMessage = describeError(error);
      this.#persistAndRender();
    }
  }

  /** @param {OutboxItem} item */
  remove(item) {
    this.items = this.items.filter((other) => other !== item);
    this.#persistAndRender();
  }

  #persistAndRender() {
    // Attachments can exceed the storage quota. They stay in memory, and `beforeunload` warns.
    saveValue(this.#storageKey, this.items);
    this.#display.scheduleRender();
  }
}
