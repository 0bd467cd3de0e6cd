import { html } from "../lit.js";

/** @import { Action } from "../action.js" */
/** @import { Connection } from "../connection.js" */
/** @import { Display } from "../display.js" */

/** The gateway's admin methods, and the components that call them. */
export class AdminClient {
  #connection;

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {() => Promise<unknown>} reload reloads the visible panel
   */
  constructor(connection, display, reload) {
    this.#connection = connection;
    this.display = display;
    this.reload = reload;
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  read(method, params) {
    return this.#connection.request(method, params);
  }

  /**
   * Calls a mutating method, and then reloads the panel whether it succeeded or not.
   * @param {string} method
   * @param {object} params
   */
  change(method, params) {
    return this.#connection.request(method, params).finally(this.reload);
  }

  /**
   * Renders a button that calls a mutating method.
   * @param {string} label
   * @param {string} method
   * @param {object} params
   * @param {Pick<Action, "question" | "confirmation">} texts
   */
  renderAction(label, method, params, texts) {
    const run = () => this.change(method, params);
    return this.display.actions.render({ label, target: JSON.stringify(params), run, ...texts });
  }

  /**
   * @template T
   * @param {string} name
   * @param {T[]} items
   * @param {(item: T) => unknown} getKey
   * @param {(item: T) => unknown} renderItem
   * @param {string} emptyText shown if `items` is empty
   */
  renderRows(name, items, getKey, renderItem, emptyText) {
    const empty = html`<p class="empty">${emptyText}</p>`;
    return this.display.lists.render({ name, className: "rows", items, getKey, renderItem, empty });
  }
}
