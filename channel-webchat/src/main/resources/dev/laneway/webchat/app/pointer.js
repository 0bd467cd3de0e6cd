/** The time that a user needs to notice that the target under the pointer has changed. */
const REACTION_TIME_MS = 500;
/** The time for which a touch holds its list, which covers a double tap. */
const TOUCH_HOLD_MS = 1000;
/** The movement that shows that the user has aimed again. */
const AIM_DISTANCE_PX = 8;

/** Tracks the list and the action button under the pointer. */
export class Pointer {
  /** The `data-list` name of the list under the pointer, or empty. */
  listName = "";

  #onListLeft;
  /** @type {{x: number, y: number} | undefined} */
  #position;
  /** @type {{x: number, y: number, time: number} | undefined} */
  #lastTargetChange;
  #releaseTimer = 0;

  /** @param {() => void} onListLeft */
  constructor(onListLeft) {
    this.#onListLeft = onListLeft;
    for (const type of /** @type {const} */ (["pointermove", "pointerdown"]))
      addEventListener(type, (event) => this.#trackPointer(event), true);
    addEventListener("keydown", () => this.#setListName(""), true);
    document.documentElement.addEventListener("pointerleave", ({ pointerType }) => {
      this.#releaseTimer = setTimeout(
        () => {
          this.#position = undefined;
          this.#setListName("");
        },
        pointerType === "touch" ? TOUCH_HOLD_MS : 0,
      );
    });
  }

  /**
   * Runs `render`, and records whether it has put another action under the pointer.
   * @param {() => void} render
   */
  observeRender(render) {
    const previousKey = this.#findActionKey();
    render();
    if (this.#position && this.#findActionKey() !== previousKey)
      this.#lastTargetChange = { ...this.#position, time: performance.now() };
  }

  /**
   * Returns false for the second click of a double click, and for a click on a button that has
   * only just moved under the pointer. A keyboard activation has a `detail` of 0.
   * @param {MouseEvent} click
   */
  isIntendedClick({ detail, clientX, clientY }) {
    if (detail !== 1) return detail === 0;
    const change = this.#lastTargetChange;
    return (
      !change ||
      performance.now() - change.time > REACTION_TIME_MS ||
      Math.hypot(clientX - change.x, clientY - change.y) > AIM_DISTANCE_PX
    );
  }

  #findActionKey() {
    const element = this.#position && document.elementFromPoint(this.#position.x, this.#position.y);
    return element?.closest("[data-action]")?.getAttribute("data-action");
  }

  /** @param {PointerEvent} event */
  #trackPointer({ clientX, clientY, target }) {
    clearTimeout(this.#releaseTimer);
    this.#position = { x: clientX, y: clientY };
    const list = target instanceof Element ? target.closest("[data-list]") : null;
    this.#setListName(list?.getAttribute("data-list") ?? "");
  }

  /** @param {string} name */
  #setListName(name) {
    if (this.listName && this.listName !== name) this.#onListLeft();
    this.listName = name;
  }
}
