import { renderIcon } from "./icons.js";
import { html, nothing } from "./lit.js";

/** @import { Display } from "./display.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Pointer } from "./pointer.js" */

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {string | number} target identifies what the action applies to
 * @property {() => unknown} run
 * @property {string} [question] asked first, if the action is irreversible
 * @property {string} [confirmation] shown on success; it names the target
 * @property {IconName} [icon] shown instead of the label
 * @property {unknown} [content] shown instead of the label
 * @property {string} [className]
 * @property {boolean} [submitsForm] validates the enclosing form first, and responds to Enter in it
 */

/**
 * Renders every button that changes something on the gateway. An action runs once for each
 * intended click, never concurrently with itself, and reports its result.
 */
export class Actions {
  #display;
  #pointer;
  /** @type {Set<string>} */
  #pendingKeys = new Set();

  /**
   * @param {Display} display
   * @param {Pointer} pointer
   */
  constructor(display, pointer) {
    this.#display = display;
    this.#pointer = pointer;
  }

  /** @param {Action} action */
  render(action) {
    const { label, icon, content, className, submitsForm } = action;
    /** @param {MouseEvent & {currentTarget: HTMLButtonElement}} event */
    const onClick = (event) => {
      event.preventDefault();
      if (!this.#pointer.isIntendedClick(event)) return;
      if (!submitsForm || event.currentTarget.form?.reportValidity()) this.run(action);
    };
    // Unlike `disabled`, `aria-disabled` keeps the focus on the button.
    return html`<button
      type=${submitsForm ? "submit" : "button"}
      class=${className ?? (icon ? "icon-button" : submitsForm ? "button primary" : "button")}
      data-action=${toKey(action)}
      aria-label=${icon || content ? label : nothing}
      title=${icon ? label : nothing}
      aria-disabled=${this.#pendingKeys.has(toKey(action))}
      @click=${onClick}
    >
      ${icon ? renderIcon(icon) : (content ?? label)}
    </button>`;
  }

  /** @param {Action} action */
  async run(action) {
    const key = toKey(action);
    if (this.#pendingKeys.has(key) || (action.question && !confirm(action.question))) return;
    this.#pendingKeys.add(key);
    this.#display.scheduleRender();
    const runAndConfirm = async () => {
      await action.run();
      if (action.confirmation) this.#display.showToast(action.confirmation);
    };
    await this.#display.runAction(runAndConfirm());
    this.#pendingKeys.delete(key);
  }
}

/** @param {Action} action */
const toKey = ({ label, target }) => `${label} ${target}`;
