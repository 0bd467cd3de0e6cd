import { UserError } from "../errors.js";
import { capitalize } from "../format.js";
import { renderIconButton } from "../icons.js";
import { html, nothing } from "../lit.js";
import { Resource } from "../resource.js";
import { ButtonPanel } from "./buttons.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Deliveries } from "./deliveries.js";
import { SessionFiles } from "./files.js";
import { ChatHeader } from "./header.js";
import { MODE_DESCRIPTIONS } from "./mode-picker.js";
import { Outbox } from "./outbox.js";
import { QueuePanel } from "./queue.js";
import { renderTimeline } from "./timeline.js";

/** @import { Action } from "../action.js" */
/** @import { Connection } from "../connection.js" */
/** @import { ChatInfo, SessionEvent, Upload } from "../protocol.js" */
/** @import { Display } from "../display.js" */
/** @typedef {{conversation: Conversation, files: SessionFiles, buttons: ButtonPanel}} OpenSession */

/**
 * The distance from the top that loads earlier entries, and from the end that shows the scroll
 * button.
 */
const SCROLL_THRESHOLD_PX = 600;
const MAX_ANNOUNCEMENT_LENGTH = 2000;
/** The number of entries that are loaded above a search match. */
const MATCH_CONTEXT_ENTRIES = 10;

/** The chat page: the open session, its queued messages and the composer. */
export class ChatPage {
  #connection;
  #display;
  #header;
  #deliveries;
  /** @type {{info: ChatInfo, outbox: Outbox, composer: Composer, queuePanel: QueuePanel} | undefined} set on the first connection */
  #components;
  /** @type {OpenSession | undefined} receives events even before its snapshot is loaded */
  #current;
  /** @type {Resource<OpenSession>} */
  #session;
  #encodedKey = "";
  #visible = false;
  #matchPosition = 0;
  #scrolledFromEnd = false;

  /**
   * @param {Connection} connection
   * @param {Display} display
   */
  constructor(connection, display) {
    this.#connection = connection;
    this.#display = display;
    this.#header = new ChatHeader(connection, display);
    this.#session = new Resource(display);
    this.#deliveries = new Deliveries(connection, display, () =>
      this.#visible ? [...(this.#current?.conversation.messages.values() ?? [])] : [],
    );
    connection.on("session", (event) => this.#handleEvent(event));
  }

  get keyPrefix() {
    return this.#components?.info.keyPrefix ?? "";
  }

  get sessionKey() {
    return this.#current?.conversation.key ?? "";
  }

  /** @param {string} identity */
  async onConnected(identity) {
    // Resends before the first await, so that no newer message overtakes these.
    this.#components?.outbox.resendPending();
    /** @type {ChatInfo} */
    const info = await this.#connection.request("chat.info");
    if (this.#components) {
      Object.assign(this.#components.info, info);
      return;
    }
    const composer = new Composer(this.#display, info, identity, {
      send: (text, files) => this.#sendMessage(text, files),
      getStopAction: () => this.#getStopAction(),
    });
    this.#components = {
      info,
      composer,
      outbox: new Outbox(this.#connection, this.#display, identity),
      queuePanel: new QueuePanel(this.#connection, this.#display, identity),
    };
    this.#components.outbox.resendPending();
  }

  /**
   * @param {string} encodedKey the session key as the URL has it
   * @param {number} matchPosition the position of the entry to scroll to; 0 or NaN for none
   */
  async show(encodedKey, matchPosition) {
    const isNewSession = encodedKey !== this.#encodedKey;
    const isNewMatch =
      matchPosition > 0 &&
      (isNewSession || !this.#visible || matchPosition !== this.#matchPosition);
    this.#visible = true;
    this.#encodedKey = encodedKey;
    this.#matchPosition = matchPosition;
    if (isNewSession) {
      this.#current?.files.close();
      this.#current = undefined;
      this.#header.closeEditor();
    }
    await this.#reload();
    if (encodedKey !== this.#encodedKey) return;
    if (isNewMatch) {
      await this.#scrollToMatch(matchPosition);
    } else if (isNewSession) {
      this.#display.renderNow();
      this.#scrollToEnd();
      const isSearching = document.activeElement?.matches("[type=search]");
      if (!hasTouchScreen() && !isSearching) document.getElementById("message")?.focus();
    }
  }

  hide() {
    this.#visible = false;
  }

  /** Closes the innermost open editor or menu, wherever the focus is. Otherwise stops the session. */
  handleEscape() {
    const { composer, queuePanel } = this.#components ?? {};
    if (
      composer?.closeMenu() ||
      this.#header.closeEditor() ||
      queuePanel?.closeLastEditor(this.sessionKey)
    )
      this.#display.scheduleRender();
    else if (this.#current?.conversation.unfinishedMessages.length)
      this.#display.actions.run(this.#getStopAction());
  }

  #reload() {
    const encodedKey = this.#encodedKey;
    return this.#session.load(encodedKey, async () => {
      this.#current ??= this.#createSession(decodeKey(encodedKey));
      const session = this.#current;
      await session.conversation.open();
      session.buttons.refresh();
      this.#components?.composer.restoreCommandFiles(session.conversation);
      this.#deliveries.poll();
      return session;
    });
  }

  /** @param {string} key */
  #createSession(key) {
    const conversation = new Conversation(this.#connection, key);
    return {
      conversation,
      files: new SessionFiles(this.#connection, this.#display, conversation),
      buttons: new ButtonPanel(this.#connection, this.#display, conversation),
    };
  }

  /** @returns {Action} */
  #getStopAction() {
    const { sessionKey } = this;
    return {
      label: "Stop",
      target: sessionKey,
      run: () => this.#connection.request("chat.abort", { sessionKey }),
    };
  }

  /**
   * @param {string} text
   * @param {Upload[]} [files]
   */
  #sendMessage(text, files) {
    this.#scrollToEnd();
    return this.#components?.outbox.add(this.sessionKey, text, files) ?? "";
  }

  /** @param {SessionEvent} event */
  #handleEvent(event) {
    const conversation = this.#current?.conversation;
    conversation?.handleEvent(event);
    this.#display.scheduleRender();
    if (event.sessionKey !== conversation?.key) return;
    this.#current?.buttons.handleEvent(event);
    if (event.type === "deleted") {
      conversation.clear();
      this.#current?.files.close();
      this.#reload();
    } else if (event.type === "updated") {
      this.#reload();
    } else if (event.type === "entry" && event.entry.kind === "assistant") {
      this.#display.announce(event.entry.text.slice(0, MAX_ANNOUNCEMENT_LENGTH));
    } else if (event.type === "message") {
      const { notice, outcome, phase } = event.message;
      if (outcome !== "answered") this.#display.announce(notice || `Message ${outcome ?? phase}`);
      if (outcome) this.#deliveries.poll();
      this.#components?.composer.restoreCommandFiles(conversation);
      // A command may have changed the settings, and a run that ends returns its steers.
      if (outcome === "handled" || conversation.hasUnconsumedSteer) this.#reload();
    }
  }

  #scrollToEnd() {
    // The scroller uses `column-reverse`, so offset 0 is the end.
    document.querySelector(".scroller")?.scrollTo(0, 0);
  }

  /** @param {number} position */
  async #scrollToMatch(position) {
    const conversation = this.#current?.conversation;
    const getFirstPosition = () => conversation?.entries[0]?.position ?? 0;
    let previousPosition = Number.POSITIVE_INFINITY;
    while (position < getFirstPosition() && getFirstPosition() < previousPosition) {
      previousPosition = getFirstPosition();
      await conversation?.loadEarlier(previousPosition - position + MATCH_CONTEXT_ENTRIES);
    }
    this.#deliveries.poll();
    this.#display.renderNow();
    document.querySelector(".timeline .match")?.scrollIntoView({ block: "center" });
  }

  /** @param {Element} scroller */
  #onScroll({ scrollTop, scrollHeight, clientHeight }) {
    if (scrollHeight - clientHeight + scrollTop < SCROLL_THRESHOLD_PX) this.#loadEarlier();
    if (this.#scrolledFromEnd !== -scrollTop > SCROLL_THRESHOLD_PX) {
      this.#scrolledFromEnd = !this.#scrolledFromEnd;
      this.#display.scheduleRender();
    }
  }

  #loadEarlier() {
    if (this.#current?.conversation.hasEarlier)
      this.#display.runRefresh(
        this.#current.conversation.loadEarlier().then(() => this.#deliveries.poll()),
      );
  }

  /** @param {unknown} menu */
  render(menu) {
    if (!this.#components || !this.#session.value)
      return html`<header class="top">${menu}</header>
        ${this.#session.renderPlaceholder()}`;
    const { info, outbox, composer, queuePanel } = this.#components;
    const { conversation, files, buttons } = this.#session.value;
    const identity = this.#connection.hello?.identity;
    const currentUser = {
      senderId: info.senderId,
      name: identity?.name ?? "",
      admin: !identity?.guest,
    };
    /** @param {DragEvent} event */
    const onDrag = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop")
        this.#display.runAction(composer.attachFiles(event.dataTransfer.files));
    };
    const annotations = { deliveries: this.#deliveries, matchPosition: this.#matchPosition };
    // Focusing the composer would open a touch screen's keyboard.
    return html`<div
      class="chat"
      data-focus-fallback=${hasTouchScreen() ? ".scroller" : "#message"}
      @dragover=${onDrag}
      @drop=${onDrag}
    >
      <header class="top">${menu}${this.#header.render(conversation, currentUser.admin)}</header>
      ${this.#session.renderStaleNote()}
      <section
        class="scroller"
        tabindex="0"
        aria-label="Conversation"
        @scroll=${(/** @type {{target: Element}} */ { target }) => this.#onScroll(target)}
      >
        <div class="timeline">
          ${conversation.hasEarlier ? html`<button type="button" class="link earlier" @click=${() => this.#loadEarlier()}>Show earlier messages</button>` : nothing}
          ${conversation.entries.length || conversation.messages.size ? renderTimeline(conversation, files, currentUser, annotations) : renderWelcome()}
        </div>
      </section>
      <div class="input-area">
        ${this.#scrolledFromEnd ? html`<span class="to-end">${renderIconButton("down", "Go to the newest message", () => this.#scrollToEnd())}</span>` : nothing}
        ${buttons.render()} ${queuePanel.render(conversation, outbox, currentUser)}
        ${composer.render(conversation)}
      </div>
    </div>`;
  }
}

const hasTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/** @param {string} encodedKey */
function decodeKey(encodedKey) {
  try {
    return decodeURIComponent(encodedKey);
  } catch {
    throw new UserError("This link is not valid. It may have been cut off.");
  }
}

const renderWelcome = () =>
  html`<div class="welcome">
    <h2>No need to wait your turn</h2>
    <p>Keep writing while the agent works. The mode decides what a new message does.</p>
    <dl>
      ${Object.entries(MODE_DESCRIPTIONS).map(
        ([name, description]) =>
          html`<div>
            <dt>${capitalize(name)}</dt>
            <dd>It ${description}.</dd>
          </div>`,
      )}
    </dl>
  </div>`;
