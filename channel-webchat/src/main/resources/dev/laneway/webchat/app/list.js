import { html, nothing, repeat } from "./lit.js";

/** @import { Pointer } from "./pointer.js" */

/**
 * @template T
 * @typedef {object} List
 * @property {string} name unique on the page; a list with other content needs another name
 * @property {string} className
 * @property {T[]} items
 * @property {(item: T) => unknown} getKey
 * @property {(item: T, index: number) => unknown} renderItem renders the content of a row
 * @property {unknown} [empty] rendered instead of an empty list
 */

/**
 * Renders every list that changes by itself. While the pointer is over a list, its rows keep their
 * positions: a removed row stays as an inert placeholder, and new rows are appended.
 */
export class Lists {
  #pointer;
  /** @type {Map<string, Map<unknown, any>>} the displayed items of each list, by key */
  #displayedItems = new Map();
  /** @type {Map<string, Map<unknown, any>>} */
  #previousItems = new Map();

  /** @param {Pointer} pointer */
  constructor(pointer) {
    this.#pointer = pointer;
  }

  /** Starts a render of the page, which forgets the lists that the previous one omitted. */
  beginRender() {
    this.#previousItems = this.#displayedItems;
    this.#displayedItems = new Map();
  }

  /** @param {string} name */
  isHeld(name) {
    return this.#pointer.listName === name;
  }

  /**
   * @template T
   * @param {List<T>} list
   */
  render({ name, className, items, getKey, renderItem, empty = nothing }) {
    const currentItems = new Map(items.map((item) => [getKey(item), item]));
    const heldItems = (this.isHeld(name) && this.#previousItems.get(name)) || [];
    // A Map keeps the position of a key's first insertion, and its last value.
    const rows = new Map([...heldItems, ...currentItems]);
    this.#displayedItems.set(name, rows);
    if (!rows.size) return empty;
    return html`<ul class=${className} data-list=${name} @mousedown=${keepFocus}>
      ${repeat(
        rows,
        ([key]) => key,
        ([key, item], index) =>
          html`<li ?inert=${!currentItems.has(key)}>${renderItem(item, index)}</li>`,
      )}
    </ul>`;
  }
}

/**
 * A press on an inert row reaches the list, and would otherwise move the focus to the body.
 * @param {MouseEvent} event
 */
function keepFocus(event) {
  if (event.target === event.currentTarget && event.detail > 1) event.preventDefault();
}
