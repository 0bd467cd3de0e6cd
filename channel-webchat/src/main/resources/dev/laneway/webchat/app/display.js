import { Actions } from "./action.js";
import { DisconnectedError } from "./connection.js";
import { describeError } from "./errors.js";
import { Lists } from "./list.js";
import { html, nothing, render } from "./lit.js";
import { Pointer } from "./pointer.js";

const TOAST_MS = 6000;

/** Renders the app from its state, and shows toasts and screen reader announcements. */
export class Display {
  #pointer = new Pointer(() => this.scheduleRender());
  actions = new Actions(this, this.#pointer);
  lists = new Lists(this.#pointer);

  #renderContent;
  #renderScheduled = false;
  #nextRenderTime = 0;
  #toastText = "";
  #toastTimer = 0;
  #announcement = "";

  /** @param {() => unknown} renderContent */
  constructor(renderContent) {
    this.#renderContent = renderContent;
  }

  /**
   * Schedules a render. The delay after a frame equals that frame's duration, so a fast stream
   * leaves time for input.
   */
  scheduleRender() {
    if (this.#renderScheduled) return;
    this.#renderScheduled = true;
    const onFrame = () => {
      const startTime = performance.now();
      if (startTime < this.#nextRenderTime) {
        requestAnimationFrame(onFrame);
        return;
      }
      this.#renderScheduled = false;
      this.renderNow();
      // A timer set here fires after layout and paint, which are most of the cost.
      setTimeout(() => {
        this.#nextRenderTime = 2 * performance.now() - startTime;
      });
    };
    requestAnimationFrame(onFrame);
  }

  renderNow() {
    const focusedPath = listAncestors(document.activeElement);
    this.lists.beginRender();
    this.#pointer.observeRender(() => this.#renderBody());
    restoreFocus(focusedPath);
  }

  #renderBody() {
    render(
      html`${this.#renderContent()}
        <div class="toasts" role="alert">
          ${this.#toastText ? html`<p>${this.#toastText}</p>` : nothing}
        </div>
        <div class="visually-hidden" role="status">${this.#announcement}</div>`,
      document.body,
    );
  }

  /** @param {string} text */
  showToast(text) {
    this.#toastText = text;
    clearTimeout(this.#toastTimer);
    if (text) this.#toastTimer = setTimeout(() => this.showToast(""), TOAST_MS);
    this.scheduleRender();
  }

  /**
   * Announces `text` through an ARIA live region.
   * @param {string} text
   */
  announce(text) {
    this.#announcement = text;
    this.scheduleRender();
  }

  /**
   * Awaits a user-initiated `action`, and shows a toast if it fails.
   * @template T
   * @param {Promise<T>} action
   * @returns {Promise<T | undefined>}
   */
  async runAction(action) {
    try {
      return await action;
    } catch (error) {
      this.showToast(describeError(error));
    } finally {
      this.scheduleRender();
    }
  }

  /**
   * Awaits a read `request` that is repeated after a reconnect, so a disconnect is not reported.
   * @param {Promise<unknown>} request
   */
  runRefresh(request) {
    return this.runAction(
      request.catch((error) =>
        error instanceof DisconnectedError ? undefined : Promise.reject(error),
      ),
    );
  }
}

/**
 * Returns `element` and its ancestors, innermost first.
 * @param {Element | null} element
 * @returns {Element[]}
 */
const listAncestors = (element) =>
  element ? [element, ...listAncestors(element.parentElement)] : [];

/**
 * If a render has removed the focused element, focuses the nearest remaining ancestor that has a
 * `data-focus-fallback`, or the descendant that this attribute selects.
 * @param {Element[]} focusedPath
 */
function restoreFocus([focused, ...ancestors]) {
  if (!(focused instanceof HTMLElement) || focused === document.body) return;
  if (focused.isConnected && !focused.closest("[inert]")) {
    // Moving a row in the DOM blurs it.
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
    return;
  }
  const container = ancestors.find(
    (element) => element.isConnected && element.hasAttribute("data-focus-fallback"),
  );
  const selector = container?.getAttribute("data-focus-fallback");
  const fallback = selector ? container?.querySelector(selector) : container;
  if (fallback instanceof HTMLElement) fallback.focus({ preventScroll: true });
}
