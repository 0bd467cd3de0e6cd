/** @import { Connection } from "../connection.js" */
/** @import { Draft, Entry, Message, SessionSnapshot, SessionEvent } from "../protocol.js" */

const PAGE_SIZE = 50;

/**
 * The client-side state of one session: a snapshot plus later events. Entries merge by position,
 * messages by number and streamed text by offset, so duplicate events after a reconnect are
 * idempotent.
 */
export class Conversation {
  title = "";
  loaded = false;
  /** @type {Entry[]} without gaps, oldest first */
  entries = [];
  /** @type {Map<number, Message>} */
  messages = new Map();
  /** @type {SessionSnapshot["settings"]} */
  settings = {};
  /** @type {Draft | undefined} */
  draft;
  /** The name of the running tool, or empty. */
  tool = "";
  /** @type {{at: number, text: string}[]} */
  notices = [];

  #connection;
  /** @type {SessionEvent[] | undefined} events received while a snapshot request is pending */
  #bufferedEvents;
  /** @type {WeakSet<SessionEvent>} */
  #appliedNotices = new WeakSet();
  #loadingPage = false;
  /** @type {number | undefined} the exclusive upper bound of the next page */
  #oldestMessageNumber;

  /**
   * @param {Connection} connection
   * @param {string} key
   */
  constructor(connection, key) {
    this.#connection = connection;
    this.key = key;
  }

  async open() {
    const knownPosition = this.lastPosition;
    /** @type {SessionEvent[]} */
    const bufferedEvents = [];
    this.#bufferedEvents = bufferedEvents;
    try {
      /** @type {SessionSnapshot} */
      const snapshot = await this.#connection.request("session.open", {
        sessionKey: this.key,
        limit: PAGE_SIZE,
      });
      if (this.#contradicts(snapshot, knownPosition)) this.clear();
      this.#mergeSnapshot(snapshot);
      for (const event of bufferedEvents) this.#applyEvent(event);
    } finally {
      if (this.#bufferedEvents === bufferedEvents) this.#bufferedEvents = undefined;
    }
  }

  /** Discards the local copy, because the gateway has deleted some or all of it. */
  clear() {
    this.title = "";
    this.entries = [];
    this.messages.clear();
    this.notices = [];
    this.draft = undefined;
    this.#oldestMessageNumber = undefined;
  }

  /**
   * Detects a deletion whose event was missed while the page was disconnected.
   * @param {SessionSnapshot} snapshot
   * @param {number} knownPosition the last position when the snapshot was requested
   */
  #contradicts({ entries }, knownPosition) {
    const entriesByPosition = new Map(this.entries.map((entry) => [entry.position, entry]));
    return (
      (entries.at(-1)?.position ?? 0) < knownPosition ||
      entries.some(({ position, at }) => (entriesByPosition.get(position)?.at ?? at) !== at)
    );
  }

  /** True while a run has taken a steer that the history does not contain yet. */
  get hasUnconsumedSteer() {
    return this.unfinishedMessages.some(
      ({ id, phase }) =>
        phase === "steered" && !this.entries.some(({ messageId }) => messageId === id),
    );
  }

  /** @param {SessionEvent} event */
  handleEvent(event) {
    this.#bufferedEvents?.push(event);
    if (this.loaded) this.#applyEvent(event);
  }

  get hasEarlier() {
    return (this.entries[0]?.position ?? 1) > 1;
  }

  /** @param {number} [limit] */
  async loadEarlier(limit = PAGE_SIZE) {
    if (this.#loadingPage || !this.hasEarlier) return;
    this.#loadingPage = true;
    try {
      const before = this.entries[0].position;
      const beforeMessage = this.#oldestMessageNumber;
      /** @type {{entries: Entry[], messages: Message[]}} */
      const page = await this.#connection.request("session.entries", {
        sessionKey: this.key,
        before,
        beforeMessage,
        limit,
      });
      if (this.entries[0]?.position === before) this.entries = [...page.entries, ...this.entries];
      this.#oldestMessageNumber = page.messages[0]?.number ?? beforeMessage;
      for (const message of page.messages) {
        if (message.phase === "ended") this.messages.set(message.number, message);
      }
    } finally {
      this.#loadingPage = false;
    }
  }

  /** The messages without an outcome, in order of arrival. */
  get unfinishedMessages() {
    return [...this.messages.values()]
      .filter(({ phase }) => phase !== "ended")
      .sort((a, b) => a.number - b.number);
  }

  get running() {
    return this.unfinishedMessages.some(({ phase }) => phase === "running");
  }

  get lastPosition() {
    return this.entries.at(-1)?.position ?? 0;
  }

  /** @param {SessionSnapshot} snapshot */
  #mergeSnapshot(snapshot) {
    const firstPosition = snapshot.entries[0]?.position ?? 1;
    const entriesByPosition = new Map(this.entries.map((entry) => [entry.position, entry]));
    const earlierEntries =
      firstPosition > this.lastPosition
        ? []
        : this.entries.filter(({ position }) => position < firstPosition);
    this.entries = [
      ...earlierEntries,
      // Reusing an unchanged entry avoids rendering it again.
      ...snapshot.entries.map((entry) => {
        const knownEntry = entriesByPosition.get(entry.position);
        return knownEntry?.text === entry.text ? knownEntry : entry;
      }),
    ];
    if (!earlierEntries.length)
      this.#oldestMessageNumber = snapshot.messages.at(-PAGE_SIZE)?.number;
    // A snapshot with less than a page of messages has all of them.
    if (snapshot.messages.length < PAGE_SIZE) this.messages.clear();
    for (const { number } of this.unfinishedMessages) this.messages.delete(number);
    for (const message of snapshot.messages) this.messages.set(message.number, message);
    this.notices = this.notices.filter(
      ({ text }) => !snapshot.messages.some(({ notice }) => notice.includes(text)),
    );
    this.key = snapshot.sessionKey;
    this.title = snapshot.title;
    this.settings = snapshot.settings;
    this.draft = snapshot.draft;
    if (this.draft || !this.running) this.tool = "";
    this.loaded = true;
  }

  /** @param {SessionEvent} event */
  #applyEvent(event) {
    if (event.sessionKey !== this.key) return;
    switch (event.type) {
      case "message":
        return this.#updateMessage(event.message);
      case "entry":
        return this.#appendEntry(event.entry);
      case "delta":
        return this.#appendDelta(event);
      case "tool":
        this.tool = event.tool;
        return;
      case "notice":
        // An event that arrives during a snapshot request is applied twice.
        if (!this.#appliedNotices.has(event)) {
          this.#appliedNotices.add(event);
          this.notices.push({ at: this.entries.at(-1)?.at ?? 0, text: event.text });
        }
    }
  }

  /** @param {Message} message */
  #updateMessage(message) {
    // Only a failed message can be reopened, by a retry.
    const previous = this.messages.get(message.number);
    if (previous?.phase === "ended" && previous.outcome !== "failed") return;
    this.messages.set(message.number, message);
    if (message.mode) this.title ||= message.text.slice(0, 80);
    if (message.id === this.draft?.messageId && ["ended", "queued"].includes(message.phase))
      this.draft = undefined;
    if (!this.running) this.tool = "";
  }

  /** @param {Entry} entry */
  #appendEntry(entry) {
    if (entry.position === this.lastPosition + 1) this.entries.push(entry);
    if (entry.kind === "assistant" || entry.kind === "unfinished") this.draft = undefined;
    if (entry.kind.endsWith("tool") && entry.text === this.tool) this.tool = "";
  }

  /** @param {{messageId: string, offset: number, text: string}} delta */
  #appendDelta({ messageId, offset, text }) {
    this.tool = "";
    if (offset === 0) {
      this.draft = { messageId, text };
    } else if (this.draft?.messageId === messageId && offset <= this.draft.text.length) {
      this.draft.text += text.slice(this.draft.text.length - offset);
    }
  }
}
