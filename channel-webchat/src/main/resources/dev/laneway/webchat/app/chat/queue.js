import { UserError } from "../errors.js";
import { capitalize, quoteText } from "../format.js";
import { renderIconButton } from "../icons.js";
import { html, nothing, repeat } from "../lit.js";
import { loadValue, saveValue } from "../tab-storage.js";

/** @import { Connection } from "../connection.js" */
/** @import { Message } from "../protocol.js" */
/** @import { Display } from "../display.js" */
/** @import { Conversation } from "./conversation.js" */
/** @import { Outbox, OutboxItem } from "./outbox.js" */
/** @import { CurrentUser } from "./timeline.js" */
/** @typedef {{sessionKey: string, messageId: string, text: string}} Edit */

/** @type {Record<string, string>} */
const MODE_HINTS = {
  steer: "Joins the run at its next step",
  followup: "Gets its own turn",
  collect: "Shares the next turn",
  interrupt: "Runs as soon as it may",
};

/** Lists the queued messages above the composer, with edit and cancel buttons. */
export class QueuePanel {
  #connection;
  #display;
  #storageKey;
  /** @type {Edit[]} one for each open editor; they survive a reload */
  #edits;

  /**
   * @param {Connection} connection
   * @param {Display} display
   * @param {string} identity
   */
  constructor(connection, display, identity) {
    this.#connection = connection;
    this.#display = display;
    this.#storageKey = `edits.${identity}`;
    this.#edits = loadValue(this.#storageKey, []);
  }

  /**
   * Closes the focused editor, or else the one opened last. Returns false if none was open.
   * @param {string} sessionKey
   */
  closeLastEditor(sessionKey) {
    const edits = this.#edits.filter((edit) => edit.sessionKey === sessionKey);
    const edit =
      edits.find((other) => toEditorId(other) === document.activeElement?.id) ?? edits.at(-1);
    if (edit) this.#closeEditor(edit);
    return Boolean(edit);
  }

  /**
   * @param {Conversation} conversation
   * @param {Outbox} outbox
   * @param {CurrentUser} currentUser
   */
  render(conversation, outbox, currentUser) {
    const historyMessageIds = new Set(conversation.entries.map(({ messageId }) => messageId));
    const queuedMessages = conversation.unfinishedMessages.filter(
      ({ id, phase }) => phase !== "running" && !historyMessageIds.has(id),
    );
    const storedMessageIds = new Set([...conversation.messages.values()].map(({ id }) => id));
    const unsentItems = outbox.items.filter(
      (item) => item.sessionKey === conversation.key && !storedMessageIds.has(item.idempotencyKey),
    );
    const edits = this.#edits.filter(({ sessionKey }) => sessionKey === conversation.key);
    const { running } = conversation;
    const list = this.#display.lists.render({
      name: `queue ${conversation.key}`,
      className: "queued",
      items: [...queuedMessages, ...unsentItems],
      // An unsent item and its stored message have the same key, so they share a row.
      getKey: (item) =>
        "number" in item
          ? item.channel === "webchat"
            ? item.id
            : item.number
          : item.idempotencyKey,
      renderItem: (item) =>
        "number" in item
          ? this.#renderQueuedMessage(item, queuedMessages.indexOf(item) + 1, running, currentUser)
          : this.#renderOutboxItem(item, outbox),
    });
    if (list === nothing && !edits.length) return nothing;
    return html`<section class="queue" aria-label="Waiting messages">
      ${list}${repeat(edits, toEditorId, (edit) => this.#renderEditor(edit))}
    </section>`;
  }

  /**
   * @param {Message} message
   * @param {number} position 0 for a message that has left the queue
   * @param {boolean} running
   * @param {CurrentUser} currentUser
   */
  #renderQueuedMessage(message, position, running, currentUser) {
    const { sessionKey, number, phase } = message;
    const isOwn = message.senderId === currentUser.senderId;
    const text = message.text || "Attachment";
    const cancelMessage = async () => {
      const { aborted } = await this.#connection.request("chat.abort", { sessionKey, number });
      if (!aborted) throw new UserError(`${quoteText(text)} had already ended.`);
    };
    const cancelButton = this.#display.actions.render({
      label: "Cancel",
      icon: "close",
      target: number,
      run: cancelMessage,
      confirmation: `Cancelled ${quoteText(text)}.`,
    });
    return html`<div class="item" data-state=${phase}>
      <span class="position"
        >${position ? html`<span class="visually-hidden">Position </span>${position}` : nothing}</span
      >
      <span class="summary">
        <bdi class="text">${isOwn ? "" : `${message.senderName}: `}${text}</bdi>
        <small
          >${position ? html`<b>${capitalize(phase)}</b> · ${describeQueueState(message, running)}` : "No longer waiting"}</small
        >
      </span>
      ${isOwn && phase !== "steered" ? renderIconButton("edit", "Edit", () => this.#openEditor(message)) : nothing}
      ${(isOwn || currentUser.admin) && phase !== "steered" ? cancelButton : nothing}
    </div>`;
  }

  /**
   * @param {OutboxItem} item
   * @param {Outbox} outbox
   */
  #renderOutboxItem(item, outbox) {
    const { actions } = this.#display;
    const text = item.message || "Attachment";
    const target = item.idempotencyKey;
    return html`<div class="item" data-state=${item.errorMessage ? "failed" : "sending"}>
      <span class="position" aria-hidden="true">${item.errorMessage ? "!" : "…"}</span>
      <span class="summary">
        <bdi class="text">${text}</bdi>
        <small
          >${item.errorMessage ? html`<b>Not sent</b> · ${item.errorMessage}` : html`<b>Sending</b>`}</small
        >
      </span>
      ${
        item.errorMessage
          ? [
              actions.render({
                label: "Retry",
                className: "link",
                target,
                run: () => outbox.send(item),
              }),
              actions.render({
                label: "Discard",
                icon: "close",
                target,
                run: () => outbox.remove(item),
                confirmation: `Discarded ${quoteText(text)}.`,
              }),
            ]
          : nothing
      }
    </div>`;
  }

  /**
   * Renders an editor. It stays open if its message starts running, so typed text is not lost.
   * @param {Edit} edit
   */
  #renderEditor(edit) {
    const saveEdit = async () => {
      const { sessionKey, messageId, text } = edit;
      if (!text.trim()) throw new UserError("The message is empty. To remove it, cancel it.");
      const { edited } = await this.#connection.request("chat.edit", {
        sessionKey,
        runId: messageId,
        message: text,
      });
      if (!edited) throw new UserError("That message no longer waits, so it was not changed.");
      this.#closeEditor(edit);
    };
    const saveAction = { label: "Save", target: edit.messageId, submitsForm: true, run: saveEdit };
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#display.actions.run(saveAction);
    };
    /** @param {{target: HTMLTextAreaElement}} event */
    const onInput = ({ target }) => {
      edit.text = target.value;
      saveValue(this.#storageKey, this.#edits);
    };
    return html`<form class="editor">
      <textarea
        id=${toEditorId(edit)}
        aria-label="Edit the waiting message"
        .value=${edit.text}
        @input=${onInput}
        @keydown=${onKey}
      ></textarea>
      <button type="button" class="button" @click=${() => this.#closeEditor(edit)}>Close</button>
      ${this.#display.actions.render(saveAction)}
    </form>`;
  }

  /** @param {Message} message */
  #openEditor({ sessionKey, id, text }) {
    const edit = { sessionKey, messageId: id, text };
    const isOpen = this.#edits.some(
      (other) => other.sessionKey === sessionKey && other.messageId === id,
    );
    this.#setEdits(isOpen ? this.#edits : [...this.#edits, edit]);
    document.getElementById(toEditorId(edit))?.focus();
  }

  /** @param {Edit} edit */
  #closeEditor(edit) {
    this.#setEdits(this.#edits.filter((other) => other !== edit));
  }

  /** @param {Edit[]} edits */
  #setEdits(edits) {
    this.#edits = edits;
    saveValue(this.#storageKey, edits);
    this.#display.renderNow();
  }
}

/** @param {Edit} edit */
const toEditorId = ({ messageId }) => `editor-${messageId}`;

/**
 * @param {Message} message
 * @param {boolean} running
 */
function describeQueueState({ phase, mode }, running) {
  if (phase === "assembling") return "Waits for the rest of it";
  if (phase === "folded") return "The queue is full, so the agent gets only its beginning";
  if (phase === "steered") return "The agent has it, so it can no longer be changed";
  return running ? MODE_HINTS[mode] : "Starts after a short pause, when the agent is free";
}
