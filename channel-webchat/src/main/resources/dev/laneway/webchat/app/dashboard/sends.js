import { formatTime, quoteText } from "../format.js";
import { html, nothing } from "../lit.js";
import { renderBadge, renderCard, renderRow, renderTraceLink } from "./components.js";

/** @import { OutboxRow, Status } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */

/** The undelivered outbox rows. */
export class SendsPanel {
  #admin;

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
  }

  /** @returns {Promise<OutboxRow[]>} */
  async load() {
    return (await this.#admin.read("outbox.list")).sends;
  }

  /**
   * @param {OutboxRow[]} rows
   * @param {Status} status
   */
  render(rows, { backlog: { sends } }) {
    const total = sends.pending + sends.uncertain + sends.undeliverable;
    /** @param {OutboxRow} send */
    const renderSend = ({
      number,
      message,
      channel,
      chat,
      state,
      attempts,
      lastError,
      excerpt,
      updatedAt,
    }) =>
      renderRow({
        title: message ? renderTraceLink(message, excerpt) : excerpt,
        details: [
          `${channel} chat ${chat}`,
          attempts === 1 ? "1 attempt" : `${attempts} attempts`,
          formatTime(updatedAt),
        ],
        note: lastError,
        badge: renderBadge(state, state === "undeliverable" ? "bad" : "pending"),
        actions: [
          this.#admin.renderAction(
            "Retry",
            "outbox.retry",
            { number },
            { confirmation: `Sending ${quoteText(excerpt)} again.` },
          ),
          this.#admin.renderAction(
            "Discard",
            "outbox.discard",
            { number },
            {
              question: `Give up on sending ${quoteText(excerpt)}?`,
              confirmation: `Discarded ${quoteText(excerpt)}.`,
            },
          ),
        ],
      });
    return renderCard(
      "Not delivered",
      this.#admin.renderRows(
        "sends",
        rows,
        ({ number }) => number,
        renderSend,
        "Everything has been delivered.",
      ),
      total > rows.length ? html`<small>The oldest ${rows.length} of ${total}</small>` : nothing,
    );
  }
}
