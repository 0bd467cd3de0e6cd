import { capitalize } from "../format.js";
import { html, live, nothing } from "../lit.js";

/** @import { Display } from "../display.js" */
/** @import { Conversation } from "./conversation.js" */

export const MODE_DESCRIPTIONS = {
  steer: "joins the run at its next step",
  followup: "waits for a turn of its own",
  collect: "shares one turn with all that waits",
  interrupt: "stops the run and takes over",
};

/**
 * The queue mode picker. Each arrow key changes a closed `select`, so a choice that is made with
 * the keyboard applies only on Enter or when the focus leaves.
 */
export class ModePicker {
  #display;
  #sendCommand;
  #isKeyDown = false;
  /** The mode that is selected and not yet applied, or empty. */
  #pendingMode = "";

  /**
   * @param {Display} display
   * @param {(text: string) => void} sendCommand
   */
  constructor(display, sendCommand) {
    this.#display = display;
    this.#sendCommand = sendCommand;
  }

  /** @param {Conversation} conversation */
  render({ settings: { mode } }) {
    if (!mode) return nothing;
    const selectedMode = this.#pendingMode || mode.value;
    const applyPendingMode = () => {
      const pendingMode = this.#pendingMode;
      this.#pendingMode = "";
      this.#isKeyDown = false;
      if (pendingMode && pendingMode !== mode.value) {
        mode.value = pendingMode;
        this.#sendCommand(`/queue ${pendingMode}`);
      }
      this.#display.scheduleRender();
    };
    /** @param {{target: HTMLSelectElement}} event */
    const onChange = ({ target }) => {
      this.#pendingMode = target.value;
      if (this.#isKeyDown) this.#display.scheduleRender();
      else applyPendingMode();
    };
    /** @param {KeyboardEvent} event */
    const onKeyDown = (event) => {
      // These keys open the popup, which reports only the final choice.
      this.#isKeyDown = !event.altKey && !["Enter", " "].includes(event.key);
      if (event.key === "Escape" || (event.key === "Enter" && this.#pendingMode)) {
        event.preventDefault();
        if (event.key === "Escape") this.#pendingMode = "";
        applyPendingMode();
      }
    };
    const onKeyUp = () => {
      this.#isKeyDown = false;
    };
    return html`<select
        id="mode"
        aria-label="What a message does while the agent works"
        aria-describedby="mode-source"
        @change=${onChange}
        @keydown=${onKeyDown}
        @keyup=${onKeyUp}
        @blur=${applyPendingMode}
      >
        ${Object.entries(MODE_DESCRIPTIONS).map(([name, description]) => html`<option value=${name} title="A new message ${description}" .selected=${live(name === selectedMode)}>${capitalize(name)}</option>`)}
        ${mode.source.startsWith("/queue") ? html`<option value="reset" .selected=${live(selectedMode === "reset")}>Default</option>` : nothing}
      </select>
      <small id="mode-source"
        >${selectedMode === mode.value ? `from ${mode.source}` : "Enter applies it"}</small
      >`;
  }
}
