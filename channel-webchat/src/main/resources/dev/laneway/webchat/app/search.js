import { formatTime, toChatUrl } from "./format.js";
import { html, live, nothing } from "./lit.js";
import { Resource } from "./resource.js";

/** @import { Connection } from "./connection.js" */
/** @import { Display } from "./display.js" */
/** @import { SearchMatch } from "./protocol.js" */

const DEBOUNCE_MS = 200;
const PAGE_SIZE = 50;
const MAX_QUERY_LENGTH = 500;

/** A search box. It reports its query after a pause in typing, or at once on Enter or Esc. */
export class SearchBox {
  /** The query that was last reported. */
  query = "";

  #onQuery;
  #text = "";
  #timer = 0;

  /** @param {(changed: boolean) => void} onQuery */
  constructor(onQuery) {
    this.#onQuery = onQuery;
  }

  /**
   * @param {string} className
   * @param {string} label
   * @param {string} placeholder
   */
  render(className, label, placeholder) {
    /** @param {{target: HTMLInputElement}} event */
    const onInput = ({ target }) => {
      this.#text = target.value;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#reportQuery(), DEBOUNCE_MS);
    };
    /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
    const onKey = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.#text = event.target.value = "";
      this.#reportQuery();
    };
    return html`<input
      type="search"
      class=${className}
      aria-label=${label}
      placeholder=${placeholder}
      maxlength=${MAX_QUERY_LENGTH}
      .value=${live(this.#text)}
      @input=${onInput}
      @keydown=${onKey}
    />`;
  }

  #reportQuery() {
    clearTimeout(this.#timer);
    const changed = this.query !== this.#text.trim();
    this.query = this.#text.trim();
    this.#onQuery(changed);
  }
}

/** The sidebar's full-text search of conversations. */
export class SessionSearch {
  #connection;
  #display;
  /** @type {Resource<{matches: SearchMatch[], hasMore: boolean}>} */
  #result;
  #pageCount = 1;
  #box = new SearchBox((changed) => {
    if (changed) this.#pageCount = 1;
    this.reload();
    this.#display.scheduleRender();
  });

  /**
   * @param {Connection} connection
   * @param {Display} display
   */
  constructor(connection, display) {
    this.#connection = connection;
    this.#display = display;
    this.#result = new Resource(display);
  }

  get isActive() {
    return Boolean(this.#box.query);
  }

  reload() {
    const { query } = this.#box;
    if (query) this.#result.load(query, () => this.#fetchMatches(query));
    else this.#result.reset();
  }

  /** @param {string} query */
  async #fetchMatches(query) {
    /** @type {SearchMatch[]} */
    const matches = [];
    /** @type {number | undefined} */
    let before;
    do {
      const page = await this.#connection.request("sessions.search", {
        query,
        limit: PAGE_SIZE,
        before,
      });
      matches.push(...page.matches);
      before = page.nextBefore;
    } while (before && matches.length < this.#pageCount * PAGE_SIZE);
    return { matches, hasMore: Boolean(before) };
  }

  renderInput() {
    return this.#box.render("session-search", "Search conversations", "Search conversations");
  }

  renderMatches() {
    const { query } = this.#box;
    const showMore = () => {
      this.#pageCount++;
      this.reload();
    };
    return this.#result.render(
      ({ matches, hasMore }) =>
        html`${this.#display.lists.render({
          name: `matches ${query}`,
          className: "sessions matches",
          items: matches,
          getKey: ({ sessionKey, position }) => `${position} ${sessionKey}`,
          renderItem: (match) => renderMatch(match, query),
          empty: html`<p class="load-state" role="status">No conversation matches.</p>`,
        })}
        ${hasMore ? html`<button type="button" class="link more" @click=${showMore}>Show more</button>` : nothing}`,
    );
  }
}

/**
 * @param {SearchMatch} match
 * @param {string} query
 */
function renderMatch({ sessionKey, title, position, at, excerpt }, query) {
  const url = toChatUrl(sessionKey) + (position ? `?at=${position}` : "");
  return html`<a href=${url} aria-current=${location.hash === url ? "page" : nothing}>
    <span class="heading">
      <bdi class="title">${position ? title || "New chat" : highlightWords(title, query)}</bdi>
      <span class="detail">${formatTime(at)}</span>
    </span>
    ${position ? html`<bdi class="excerpt">${highlightWords(excerpt, query)}</bdi>` : nothing}
  </a>`;
}

/**
 * Marks the words of `query` in `text`, ignoring case.
 * @param {string} text
 * @param {string} query
 */
function highlightWords(text, query) {
  const words = query.match(/[\p{L}\p{M}\p{N}]+/gu);
  if (!words) return text;
  return text
    .split(new RegExp(`(?<![\\p{LC}])(${words.join("|")})`, "iu"))
    .map((part, i) => (i % 2 ? html`<mark>${part}</mark>` : part));
}
