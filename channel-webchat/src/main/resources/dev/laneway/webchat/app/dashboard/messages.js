import { DELIVERY_LABELS } from "../chat/deliveries.js";
import { UserError } from "../errors.js";
import {
  capitalize,
  formatDateTime,
  formatDuration,
  formatTime,
  quoteText,
  toChatUrl,
} from "../format.js";
import { renderIcon } from "../icons.js";
import { html, nothing } from "../lit.js";
import { Resource } from "../resource.js";
import { SearchBox } from "../search.js";
import {
  renderBadge,
  renderCard,
  renderInlineCode,
  renderRow,
  renderTraceLink,
} from "./components.js";

/** @import { MessageSummary, MessageTrace, Status } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */
/** @typedef {{messages: MessageSummary[], nextOffset?: number, truncated: boolean}} SearchResult */

const PAGE_SIZE = 50;
const LIST_URL = "#/dashboard/messages";

/** Message search, and the trace of a selected message. */
export class MessagesPanel {
  #admin;
  /** @type {Resource<SearchResult>} */
  #result;
  /** @type {Resource<MessageTrace>} */
  #trace;
  #offset = 0;
  #searchBox = new SearchBox((changed) => {
    if (changed) location.hash = LIST_URL;
    this.#showPage(changed ? 0 : this.#offset);
  });

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
    this.#result = new Resource(admin.display);
    this.#trace = new Resource(admin.display);
  }

  /**
   * The list and the trace load separately, so that one's failure does not hide the other.
   * @param {string} number
   */
  async load(number) {
    const params = { query: this.#searchBox.query, offset: this.#offset, limit: PAGE_SIZE };
    const fetchTrace = async () => {
      if (!/^-?\d{1,15}$/.test(number))
        throw new UserError("This link does not lead to a message.");
      return this.#admin.read("messages.why", { number: Number(number) });
    };
    await Promise.all([
      this.#result.load(JSON.stringify(params), () => this.#admin.read("messages.search", params)),
      number && this.#trace.load(number, fetchTrace),
    ]);
  }

  /** @param {number} offset */
  #showPage(offset) {
    this.#offset = offset;
    this.#admin.reload();
  }

  /**
   * @param {unknown} _data
   * @param {Status} _status
   * @param {string} number
   */
  render(_data, _status, number) {
    const sessionKey = this.#trace.value?.message.sessionKey;
    const traceCard = renderCard(
      "Why",
      this.#trace.render((trace) => renderTrace(trace, this.#admin)),
      sessionKey
        ? html`<a class="link" href=${toChatUrl(sessionKey)}>Open the session</a>`
        : nothing,
    );
    return html`${this.#searchBox.render("search", "Search messages", "Search by text, sender, session or id")}
      <div class="columns results" data-trace=${Boolean(number)}>
        ${renderCard(
          this.#searchBox.query ? "Matches" : "Latest messages",
          this.#result.render((result) => this.#renderResult(result, number)),
        )}
        ${number ? html`<div class="trace-column"><a class="link back" href=${LIST_URL}>${renderIcon("back")}Back to the list</a>${traceCard}</div>` : nothing}
      </div>`;
  }

  /**
   * @param {SearchResult} result
   * @param {string} selectedNumber
   */
  #renderResult({ messages, nextOffset, truncated }, selectedNumber) {
    /** @param {MessageSummary} summary */
    const renderSummary = (summary) =>
      renderRow({
        title: renderTraceLink(
          summary.number,
          summary.excerpt || `Message from ${summary.senderName}`,
        ),
        details: [summary.senderName, summary.channel, formatTime(summary.at)],
        badge: renderBadge(
          summary.delivery ? DELIVERY_LABELS[summary.delivery] : summary.state,
          ["running", "steered"].includes(summary.state) ? "good" : summary.tone,
        ),
        current: String(summary.number) === selectedNumber,
      });
    const offset = this.#offset;
    const pager = html`<nav class="pager" aria-label="Pages">
      <small>${offset + 1} to ${offset + messages.length}</small>
      <span class="spacer"></span>
      <button
        type="button"
        class="button"
        ?disabled=${!offset}
        @click=${() => this.#showPage(offset - PAGE_SIZE)}
      >
        Newer
      </button>
      <button
        type="button"
        class="button"
        ?disabled=${!nextOffset}
        @click=${() => this.#showPage(offset + PAGE_SIZE)}
      >
        Older
      </button>
    </nav>`;
    return html`${this.#admin.renderRows(`messages ${offset} ${this.#searchBox.query}`, messages, ({ number }) => number, renderSummary, "No message found.")}
    ${truncated ? html`<p class="empty">There are older matches. Add a word to reach them.</p>` : nothing}
    ${offset || nextOffset ? pager : nothing}`;
  }
}

/**
 * @param {MessageTrace} trace
 * @param {AdminClient} admin
 */
function renderTrace({ message, headline, steps, fixes }, admin) {
  /** @param {MessageTrace["steps"][number]} step */
  const renderStep = ({ at, what, detail, tone }) =>
    html`<li data-state=${tone}>
      <b>${capitalize(what)}</b>
      ${at ? html`<time title=${formatDateTime(at)}>${at === message.at ? formatDateTime(at) : `+${formatDuration(at - message.at)}`}</time>` : nothing}
      <p>${renderInlineCode(detail)}</p>
    </li>`;
  const { number, failedAt, excerpt } = message;
  // `failedAt` identifies the failure, so the gateway runs a repeated request once.
  const retryButton = admin.renderAction(
    "Retry",
    "messages.retry",
    { number, failedAt },
    {
      confirmation: `Retrying ${excerpt ? quoteText(excerpt) : `message ${number}`}.`,
    },
  );
  return html`<div class="trace">
    ${excerpt ? html`<blockquote dir="auto">${excerpt}</blockquote>` : nothing}
    <p class="headline">${renderInlineCode(headline)}</p>
    ${failedAt && message.sessionKey ? html`<p>${retryButton}</p>` : nothing}
    <ol>
      ${steps.map(renderStep)}
    </ol>
    ${fixes.map((remediation) => html`<p class="remediation">${renderInlineCode(remediation)}</p>`)}
  </div>`;
}
