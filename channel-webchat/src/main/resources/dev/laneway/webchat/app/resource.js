import { describeError } from "./errors.js";
import { formatTime } from "./format.js";
import { html, nothing } from "./lit.js";

/** @import { Display } from "./display.js" */

const RESPONSE_TIMEOUT_MS = 8000;

/**
 * Data from the gateway, in one of four states: loading, current, stale (a reload has failed) or
 * failed (there is nothing to show).
 * @template T
 */
export class Resource {
  /** @type {T | undefined} */
  value;
  errorMessage = "";

  #display;
  #key = "";
  #loadedAt = 0;
  #lastRequestId = 0;
  /** Responses up to this id are obsolete. */
  #settledRequestId = 0;
  #retry = () => {};

  /** @param {Display} display */
  constructor(display) {
    this.#display = display;
  }

  /**
   * Loads or reloads the value. It never rejects.
   * @param {string} key identifies the data; another key discards the current value
   * @param {() => Promise<T>} fetchValue
   */
  async load(key, fetchValue) {
    if (key !== this.#key) this.reset();
    this.#key = key;
    this.#retry = () => this.load(key, fetchValue);
    const requestId = ++this.#lastRequestId;
    /** @param {() => void} update */
    const updateIfCurrent = (update) => {
      if (requestId <= this.#settledRequestId) return;
      update();
      this.#settledRequestId = requestId - 1;
      this.#display.scheduleRender();
    };
    const timer = setTimeout(
      () =>
        updateIfCurrent(() => {
          this.errorMessage = "The gateway is not responding.";
        }),
      RESPONSE_TIMEOUT_MS,
    );
    try {
      const value = await fetchValue();
      updateIfCurrent(() => {
        this.value = value;
        this.errorMessage = "";
        this.#loadedAt = Date.now();
      });
    } catch (error) {
      updateIfCurrent(() => {
        this.errorMessage = describeError(error);
      });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Returns to the loading state, and ignores the pending responses. */
  reset() {
    this.value = undefined;
    this.errorMessage = "";
    this.#settledRequestId = this.#lastRequestId;
    this.#display.scheduleRender();
  }

  /** @param {(value: T) => unknown} renderValue */
  render(renderValue) {
    if (this.value === undefined) return this.renderPlaceholder();
    return html`${this.renderStaleNote()}${renderValue(this.value)}`;
  }

  /** Renders the loading or failed state. */
  renderPlaceholder() {
    return this.errorMessage
      ? html`<div class="load-state failed" role="alert">
          <b>Cannot be loaded</b>
          <p>${this.errorMessage}</p>
          <button type="button" class="button" @click=${() => this.#retry()}>Try again</button>
        </div>`
      : html`<p class="load-state loading" role="status">Loading…</p>`;
  }

  renderStaleNote() {
    return this.errorMessage
      ? html`<p class="stale" role="status">
          <b>Not updated since ${formatTime(this.#loadedAt)}.</b> ${this.errorMessage}
        </p>`
      : nothing;
  }
}
