import { UserError } from "../errors.js";
import { formatSize } from "../format.js";
import { renderIcon, renderIconButton } from "../icons.js";
import { html, live, nothing } from "../lit.js";
import { Drafts } from "./drafts.js";
import { readUpload } from "./files.js";
import { ModePicker } from "./mode-picker.js";

/** @import { Action } from "../action.js" */
/** @import { ChatInfo, Upload } from "../protocol.js" */
/** @import { Display } from "../display.js" */
/** @import { Conversation } from "./conversation.js" */
/** @import { DraftFile } from "./drafts.js" */

/** The message editor: text, attachments, the command menu and the queue mode picker. */
export class Composer {
  #display;
  #info;
  #actions;
  #drafts;
  #draft;
  #modePicker;
  /** @type {Map<string, DraftFile[]>} the files of messages that may be commands, by message id */
  #sentFiles = new Map();
  #selectedIndex = 0;
  #menuDismissed = false;

  /**
   * @param {Display} display
   * @param {ChatInfo} info
   * @param {string} identity
   * @param {{send: (text: string, files?: Upload[]) => string, getStopAction: () => Action}} actions
   *   `send` returns the message's id
   */
  constructor(display, info, identity, actions) {
    this.#display = display;
    this.#info = info;
    this.#actions = actions;
    this.#drafts = new Drafts(identity);
    this.#draft = this.#drafts.getDraft("");
    this.#modePicker = new ModePicker(display, actions.send);
  }

  /** @param {Iterable<File>} selectedFiles */
  async attachFiles(selectedFiles) {
    const draft = this.#draft;
    const { maxAttachments, maxAttachmentBytes } = this.#info;
    for (const file of [...selectedFiles]) {
      if (
        draft.files.length >= maxAttachments ||
        draft.files.reduce((sum, other) => sum + other.size, file.size) > maxAttachmentBytes
      ) {
        throw new UserError(
          `“${file.name}” was not attached: a message takes ${maxAttachments} files, of ${formatSize(maxAttachmentBytes)} together.`,
        );
      }
      const upload = await readUpload(file);
      draft.setFiles([...draft.files, { upload, size: file.size }]);
    }
  }

  /** Closes the command menu. Returns false if it was not open. */
  closeMenu() {
    if (!this.#findMatchingCommands().length) return false;
    this.#menuDismissed = true;
    return true;
  }

  /**
   * A command ignores attachments, so they return to the draft. Only the gateway knows whether a
   * text is a command, because some commands carry a prompt.
   * @param {Conversation} conversation
   */
  restoreCommandFiles(conversation) {
    if (!this.#sentFiles.size) return;
    for (const { id, mode } of conversation.messages.values()) {
      const files = this.#sentFiles.get(id);
      this.#sentFiles.delete(id);
      if (!files || mode) continue;
      const draft = this.#drafts.getDraft(conversation.key);
      draft.setFiles([...files, ...draft.files]);
      this.#display.showToast("A command takes no files, so they are still attached.");
    }
  }

  /** @param {Conversation} conversation */
  render(conversation) {
    this.#draft = this.#drafts.getDraft(conversation.key);
    const { text, files } = this.#draft;
    const matchingCommands = this.#findMatchingCommands();
    /** @param {ClipboardEvent} event */
    const onPaste = (event) => {
      // Office applications add an image of copied text to the clipboard, so text takes precedence.
      if (!event.clipboardData?.files.length || event.clipboardData.types.includes("text/plain"))
        return;
      event.preventDefault();
      this.#display.runAction(this.attachFiles(event.clipboardData.files));
    };
    /** @param {{target: HTMLInputElement}} event */
    const onFilesSelected = ({ target }) => {
      this.#display.runAction(this.attachFiles(target.files ?? []));
      target.value = "";
    };
    return html`<form
      class="composer"
      @submit=${(/** @type {Event} */ event) => this.#submitDraft(event)}
    >
      ${matchingCommands.length ? this.#renderCommandMenu(matchingCommands) : nothing}
      ${
        files.length
          ? html`<div class="files">
              ${files.map(
                (file, i) =>
                  html`<span class="chip"
                    >${renderIcon("file")}<bdi>${file.upload.fileName}</bdi
                    ><small>${formatSize(file.size)}</small>
                    ${renderIconButton("close", `Remove ${file.upload.fileName}`, () => this.#removeFile(i))}</span
                  >`,
              )}
              ${this.#draft.isStored ? nothing : html`<small>Too large to keep if you reload this page.</small>`}
            </div>`
          : nothing
      }
      <textarea
        id="message"
        aria-label="Message"
        dir="auto"
        rows=${Math.min(text.split("\n").length, 8)}
        placeholder=${conversation.running ? "Write while the agent works" : "Write a message, or / for commands"}
        aria-autocomplete="list"
        aria-controls=${matchingCommands.length ? "commands" : nothing}
        aria-activedescendant=${matchingCommands.length ? `command-${this.#selectedIndex}` : nothing}
        .value=${live(text)}
        @input=${(/** @type {{target: HTMLTextAreaElement}} */ { target }) => this.#setText(target.value)}
        @keydown=${(/** @type {KeyboardEvent} */ event) => this.#onKey(event)}
        @paste=${onPaste}
      ></textarea>
      <div class="controls">
        <input id="files" type="file" multiple hidden @change=${onFilesSelected} />
        ${renderIconButton("attach", "Attach files", () => document.getElementById("files")?.click())}
        ${this.#modePicker.render(conversation)}
        <span class="spacer"></span>
        ${conversation.unfinishedMessages.length ? this.#display.actions.render({ ...this.#actions.getStopAction(), className: "button stop", content: html`${renderIcon("stop")}<span>Stop</span><kbd aria-hidden="true">Esc</kbd>` }) : nothing}
        <button
          class="icon-button send"
          aria-label="Send"
          ?disabled=${!text.trim() && !files.length}
        >
          ${renderIcon("send")}
        </button>
      </div>
    </form>`;
  }

  /** @param {ChatInfo["commands"]} matchingCommands */
  #renderCommandMenu(matchingCommands) {
    return html`<ul
      id="commands"
      class="commands"
      role="listbox"
      aria-label="Commands"
      @mousedown=${(/** @type {Event} */ event) => event.preventDefault()}
    >
      ${matchingCommands.map(
        (command, i) =>
          html`<li
            id="command-${i}"
            role="option"
            aria-selected=${i === this.#selectedIndex}
            @click=${() => this.#setText(`/${command.name} `)}
          >
            <b>/${command.name}</b><span>${command.description}</span
            ><code>${command.arguments}</code>
          </li>`,
      )}
    </ul>`;
  }

  #findMatchingCommands() {
    const prefix = /^\/(\w*)$/.exec(this.#draft.text)?.[1].toLowerCase();
    return prefix === undefined || this.#menuDismissed
      ? []
      : this.#info.commands.filter(({ name }) => name.startsWith(prefix));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.isComposing || event.shiftKey) return;
    const matchingCommands = this.#findMatchingCommands();
    const selectedCommand = matchingCommands[this.#selectedIndex];
    if (selectedCommand && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      this.#selectedIndex =
        (this.#selectedIndex + (event.key === "ArrowDown" ? 1 : matchingCommands.length - 1)) %
        matchingCommands.length;
      document
        .getElementById(`command-${this.#selectedIndex}`)
        ?.scrollIntoView({ block: "nearest" });
    } else if (selectedCommand && event.key === "Escape") {
      this.#menuDismissed = true;
    } else if (
      selectedCommand &&
      (event.key === "Tab" ||
        (event.key === "Enter" && this.#draft.text !== `/${selectedCommand.name}`))
    ) {
      this.#setText(`/${selectedCommand.name} `);
    } else if (event.key === "Enter" && !matchMedia("(pointer: coarse)").matches) {
      this.#submitDraft(event);
    } else {
      return;
    }
    event.preventDefault();
    this.#display.renderNow();
  }

  /** @param {Event} event */
  #submitDraft(event) {
    event.preventDefault();
    const { text, files } = this.#draft;
    if (!text.trim() && !files.length) return;
    const id = this.#actions.send(
      text.trimEnd(),
      files.map(({ upload }) => upload),
    );
    if (files.length && text.trimStart().startsWith("/")) this.#sentFiles.set(id, files);
    this.#draft.setFiles([]);
    this.#setText("");
    this.#display.renderNow();
    document.getElementById("message")?.focus();
  }

  /** @param {number} index */
  #removeFile(index) {
    this.#draft.setFiles(this.#draft.files.toSpliced(index, 1));
    this.#display.scheduleRender();
  }

  /** @param {string} text */
  #setText(text) {
    this.#draft.setText(text);
    this.#selectedIndex = 0;
    this.#menuDismissed = false;
    this.#display.scheduleRender();
  }
}
