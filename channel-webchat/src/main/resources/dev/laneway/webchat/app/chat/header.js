import { quoteText, shortenKey } from "../format.js";
import { renderIconButton } from "../icons.js";
import { html, nothing } from "../lit.js";

/** @import { Connection } from "../connection.js" */
/** @import { Display } from "../display.js" */
/** @import { Conversation } from "./conversation.js" */

const MAX_TITLE_LENGTH = 200;
const STOP_POLL_INTERVAL_MS = 100;
const STOP_TIMEOUT_MS = 10_000;

/** The conversation's title, with the controls that rename and delete it. */
export class ChatHeader {
  #connection;
  #display;
  /** @type {{sessionKey: string, title: string} | undefined} */
  #editing;

  /**
   * @param {Connection} connection
   * @param {Display} display
   */
  constructor(connection, display) {
    this.#connection = connection;
    this.#display = display;
  }

  /** Closes the title editor. Returns false if it was not open. */
  closeEditor() {
    const wasOpen = Boolean(this.#editing);
    this.#editing = undefined;
    this.#display.scheduleRender();
    return wasOpen;
  }

  /**
   * @param {Conversation} conversation
   * @param {boolean} showKey
   */
  render(conversation, showKey) {
    if (this.#editing?.sessionKey === conversation.key) return this.#renderEditor(this.#editing);
    const title = conversation.title || "New chat";
    const isStored =
      conversation.title || conversation.entries.length || conversation.messages.size;
    const openEditor = () => {
      this.#editing = { sessionKey: conversation.key, title };
      this.#display.renderNow();
      const input = /** @type {HTMLInputElement} */ (document.getElementById("title"));
      input.focus();
      input.select();
    };
    return html`<h1 dir="auto">${title}</h1>
      <span class="spacer"></span>
      ${showKey ? html`<code class="key" title="The session's key">${shortenKey(conversation.key)}</code>` : nothing}
      ${isStored ? [renderIconButton("edit", "Rename", openEditor), this.#renderDeleteButton(conversation, title)] : nothing}`;
  }

  /**
   * @param {Conversation} conversation
   * @param {string} title
   */
  #renderDeleteButton(conversation, title) {
    const isBusy = conversation.unfinishedMessages.length > 0;
    const deleteSession = async () => {
      if (isBusy) await this.#stopAndWait(conversation);
      await this.#connection.request("sessions.delete", { key: conversation.key });
    };
    return this.#display.actions.render({
      label: "Delete",
      icon: "trash",
      target: conversation.key,
      question: `${isBusy ? "Stop and delete" : "Delete"} ${quoteText(title)}, with its messages and files? This cannot be undone.`,
      run: deleteSession,
      confirmation: `Deleted ${quoteText(title)}.`,
    });
  }

  /** @param {Conversation} conversation */
  async #stopAndWait(conversation) {
    await this.#connection.request("chat.abort", { sessionKey: conversation.key });
    const deadline = performance.now() + STOP_TIMEOUT_MS;
    while (conversation.unfinishedMessages.length && performance.now() < deadline)
      await new Promise((resolve) => setTimeout(resolve, STOP_POLL_INTERVAL_MS));
  }

  /** @param {{sessionKey: string, title: string}} editing */
  #renderEditor(editing) {
    const renameSession = async () => {
      await this.#connection.request("sessions.rename", {
        key: editing.sessionKey,
        title: editing.title,
      });
      this.closeEditor();
    };
    /** @param {{target: HTMLInputElement}} event */
    const onInput = ({ target }) => {
      editing.title = target.value;
    };
    return html`<form class="rename">
      <input
        id="title"
        aria-label="Title"
        dir="auto"
        autocomplete="off"
        required
        maxlength=${MAX_TITLE_LENGTH}
        .value=${editing.title}
        @input=${onInput}
      />
      ${this.#display.actions.render({ label: "Save", target: editing.sessionKey, submitsForm: true, run: renameSession })}
      ${renderIconButton("close", "Keep the title", () => this.closeEditor())}
    </form>`;
  }
}
