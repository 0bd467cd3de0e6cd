import { generateId } from "../format.js";
import { html, nothing, repeat } from "../lit.js";
import { renderMarkdown } from "../markdown/markdown.js";

/** @import { Connection } from "../connection.js" */
/** @import { Display } from "../display.js" */
/** @import { ButtonPrompt, SessionEvent } from "../protocol.js" */
/** @import { Conversation } from "./conversation.js" */

/** The gateway's active buttons in one session: approvals, pairing requests, Retry and pickers. */
export class ButtonPanel {
  #connection;
  #display;
  #conversation;
  /** @type {ButtonPrompt[]} */
  #prompts = [];
  #requestCount = 0;

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {Conversation} conversation
   */
  constructor(connection, display, conversation) {
    this.#connection = connection;
    this.#display = display;
    this.#conversation = conversation;
  }

  /** @param {SessionEvent} event an event of the panel's session */
  handleEvent(event) {
    if (event.type === "notice" || (event.type === "message" && event.message.outcome))
      this.refresh();
  }

  refresh() {
    this.#display.runRefresh(this.#loadPrompts());
  }

  async #loadPrompts() {
    const requestNumber = ++this.#requestCount;
    /** @type {{prompts: ButtonPrompt[]}} */
    const { prompts } = await this.#connection.request("chat.buttons", {
      sessionKey: this.#conversation.key,
    });
    if (requestNumber === this.#requestCount) this.#prompts = prompts;
  }

  render() {
    // A request stays until it is decided. Other buttons are hidden by the next message.
    const numbers = [...this.#conversation.messages.keys()];
    const prompts = this.#prompts.filter(
      ({ messageNumber }) =>
        messageNumber === 0 || numbers.every((number) => number <= messageNumber),
    );
    if (!prompts.length) return nothing;
    return html`<section class="prompts" aria-label="Choices" tabindex="0">
      ${repeat(
        prompts,
        ({ buttons }) => buttons[0].id,
        (prompt) => this.#renderPrompt(prompt),
      )}
    </section>`;
  }

  /** @param {ButtonPrompt} prompt */
  #renderPrompt({ title, buttons }) {
    const sessionKey = this.#conversation.key;
    return html`<div class="prompt">
      <div class="markdown">${renderMarkdown(title, false)}</div>
      <div class="choices">
        ${buttons.map(({ id, label, style }) =>
          this.#display.actions.render({
            label,
            target: id,
            className: `button ${style}`,
            run: () =>
              this.#connection.request("chat.press", {
                sessionKey,
                buttonId: id,
                idempotencyKey: generateId(),
              }),
          }),
        )}
      </div>
    </div>`;
  }
}
