import { formatTime, shortenKey, toChatUrl } from "./format.js";
import { html, nothing } from "./lit.js";
import { Resource } from "./resource.js";
import { SessionSearch } from "./search.js";

/** @import { Connection } from "./connection.js" */
/** @import { SessionRow } from "./protocol.js" */
/** @import { Display } from "./display.js" */

const PAGE_SIZE = 40;
const MAX_REQUEST_SIZE = 1000;
/** The delay from a change to the reload, which limits the request rate on a busy gateway. */
const RELOAD_DELAY_MS = 300;

/** The sidebar's sessions, newest first, or the matches of its search. */
export class SessionList {
  #connection;
  #display;
  #search;
  /** @type {Resource<{rows: SessionRow[], hasMore: boolean}>} */
  #sessions;
  #rowLimit = PAGE_SIZE;
  /** @type {Map<string, number>} the update time at which each busy session was first seen busy */
  #busySince = new Map();

  /**
   * @param {Connection} connection
   * @param {Display} display
   */
  constructor(connection, display) {
    this.#connection = connection;
    this.#display = display;
    this.#sessions = new Resource(display);
    this.#search = new SessionSearch(connection, display);
    connection.on("state", () => connection.hello && this.#reload());
    connection.on("sessions.changed", () => setTimeout(() => this.#reload(), RELOAD_DELAY_MS));
  }

  /** The list is reloaded during a search too, because that subscribes to `sessions.changed`. */
  #reload() {
    this.#sessions.load("", () => this.#fetchRows());
    this.#search.reload();
  }

  async #fetchRows() {
    /** @type {SessionRow[]} */
    const rows = [];
    /** @type {string | undefined} */
    let cursor;
    do {
      const limit = Math.min(this.#rowLimit - rows.length, MAX_REQUEST_SIZE);
      const page = await this.#connection.request("sessions.list", { limit, cursor });
      rows.push(...page.sessions);
      cursor = page.nextCursor;
    } while (cursor && rows.length < this.#rowLimit);
    return { rows: this.#sortRows(rows), hasMore: Boolean(cursor) };
  }

  /**
   * Each step of a run updates its session, so a busy session is sorted by when it became busy.
   * @param {SessionRow[]} rows
   */
  #sortRows(rows) {
    const getSortTime = (/** @type {SessionRow} */ row) =>
      this.#busySince.get(row.key) ?? row.updatedAt;
    this.#busySince = new Map(
      rows
        .filter((row) => row.hasActiveRun || row.waiting)
        .map((row) => [row.key, getSortTime(row)]),
    );
    return rows.toSorted((a, b) => getSortTime(b) - getSortTime(a));
  }

  /** @param {string} currentKey */
  render(currentKey) {
    const showOlder = () => {
      this.#rowLimit += PAGE_SIZE;
      this.#reload();
    };
    /** @param {{rows: SessionRow[], hasMore: boolean}} sessions */
    const renderSessions = ({ rows, hasMore }) =>
      html`${this.#display.lists.render({
        name: "sessions",
        className: "sessions",
        items: rows,
        getKey: (row) => row.key,
        renderItem: (row) => renderSessionLink(row, row.key === currentKey),
      })}
      ${hasMore ? html`<button type="button" class="link more" @click=${showOlder}>Show older</button>` : nothing}`;
    return html`${this.#search.renderInput()}
      <div class="session-area" tabindex="-1" data-focus-fallback>
        ${this.#search.isActive ? this.#search.renderMatches() : this.#sessions.render(renderSessions)}
      </div>`;
  }
}

/**
 * @param {SessionRow} row
 * @param {boolean} isCurrent
 */
function renderSessionLink(row, isCurrent) {
  const originLabel = shortenKey(row.key).replace(/^(web:.*|main|guest-\w+:.*)$/, (key) =>
    key.startsWith("guest") ? "guest" : "",
  );
  return html`<a href=${toChatUrl(row.key)} aria-current=${isCurrent ? "page" : nothing}>
    <bdi class="title">${row.derivedTitle || "New chat"}</bdi>
    <span class="detail">
      ${row.hasActiveRun ? html`<span class="running"><span class="pulse"></span>Running</span>` : nothing}
      ${row.waiting ? html`<span class="waiting">${row.waiting} waiting</span>` : nothing}
      ${row.hasActiveRun || row.waiting ? nothing : html`<span>${formatTime(row.updatedAt)}</span>`}
      <span class="origin">${originLabel}</span>
    </span>
  </a>`;
}
