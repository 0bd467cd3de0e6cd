import { renderCopyButton } from "../clipboard.js";
import { capitalize, formatDateTime, formatTime } from "../format.js";
import { renderIcon } from "../icons.js";
import { guard, html, nothing, repeat } from "../lit.js";
import { renderMarkdown } from "../markdown/markdown.js";
import { DELIVERY_LABELS } from "./deliveries.js";

/** @import { Entry, Message } from "../protocol.js" */
/** @import { Conversation } from "./conversation.js" */
/** @import { Deliveries, DeliveryState } from "./deliveries.js" */
/** @import { SessionFiles } from "./files.js" */
/** @typedef {{key: string, at: number, dependencies: unknown[], render: () => unknown}} Row */
/** @typedef {Message & {delivery?: DeliveryState}} TimelineMessage */
/** @typedef {{senderId: string, name: string, admin: boolean}} CurrentUser */

/**
 * Renders the history. Messages without a history entry (commands, cancelled or dropped messages)
 * are inserted by arrival time.
 * @param {Conversation} conversation
 * @param {SessionFiles} files
 * @param {CurrentUser} currentUser
 * @param {{deliveries: Deliveries, matchPosition: number}} annotations
 */
export function renderTimeline(conversation, files, currentUser, { deliveries, matchPosition }) {
  const unmatchedMessages = new Map(
    [...conversation.messages.values()].map((message) => [message.id, message]),
  );
  /** @type {Row[]} */
  const history = conversation.entries.map((entry) => {
    const message = entry.kind === "user" ? unmatchedMessages.get(entry.messageId) : undefined;
    if (message) unmatchedMessages.delete(message.id);
    const delivery = message && deliveries.getState(message);
    const isMatch = entry.position === matchPosition;
    return {
      key: `entry ${entry.position}`,
      at: entry.at,
      dependencies: [entry, message, delivery, isMatch],
      render: () => {
        const content = renderEntry(entry, message && { ...message, delivery }, files, currentUser);
        return isMatch ? html`<div class="match">${content}</div>` : content;
      },
    };
  });
  const oldestTime = conversation.hasEarlier ? history[0].at : 0;
  /** @type {Row[]} */
  const extraRows = [
    ...[...unmatchedMessages.values()]
      .filter(
        ({ outcome, receivedAt }) => outcome && outcome !== "answered" && receivedAt >= oldestTime,
      )
      .sort((a, b) => a.number - b.number)
      .map((message) => ({
        key: `message ${message.number}`,
        at: message.receivedAt,
        dependencies: [message, deliveries.getState(message)],
        render: () =>
          renderUserMessage(
            { ...message, at: message.receivedAt },
            { ...message, delivery: deliveries.getState(message) },
            nothing,
            currentUser,
          ),
      })),
    ...conversation.notices.map(({ at, text }, i) => ({
      key: `notice ${i}`,
      at,
      dependencies: [text],
      render: () => renderNotice(text),
    })),
  ];
  const rows = mergeRows(
    history,
    extraRows.sort((a, b) => a.at - b.at),
  );

  // The draft uses the key of its future entry, so its DOM nodes are reused.
  const text = conversation.draft?.text;
  if (text)
    rows.push({
      key: `entry ${conversation.lastPosition + 1}`,
      at: 0,
      dependencies: [text, "draft"],
      render: () => renderAnswer(text, true, nothing),
    });
  return html`${repeat(
    rows,
    (row) => `${conversation.key} ${row.key}`,
    (row) => guard(row.dependencies, row.render),
  )}
  ${conversation.running && !text ? renderActivity(conversation.tool) : nothing}`;
}

/**
 * Merges by timestamp, preserving the order of `history` even if the clock jumped.
 * @param {Row[]} history
 * @param {Row[]} extraRows
 */
function mergeRows(history, extraRows) {
  const rows = [];
  let extraIndex = 0;
  for (const row of history) {
    while (extraIndex < extraRows.length && extraRows[extraIndex].at < row.at)
      rows.push(extraRows[extraIndex++]);
    rows.push(row);
  }
  return rows.concat(extraRows.slice(extraIndex));
}

/**
 * @param {Entry} entry
 * @param {TimelineMessage | undefined} message
 * @param {SessionFiles} files
 * @param {CurrentUser} currentUser
 */
function renderEntry(entry, message, files, currentUser) {
  switch (entry.kind) {
    case "user":
      return entry.messageId
        ? renderUserMessage(entry, message, files.render(entry.files), currentUser)
        : html`<details class="notice">
            <summary>The gateway passed this to the agent</summary>
            <p class="plain">${entry.text}</p>
          </details>`;
    case "assistant":
      return entry.text || entry.files.length
        ? renderAnswer(
            entry.text,
            false,
            html`${files.render(entry.files)}
              <footer class="actions">${renderCopyButton(entry.text)}</footer>`,
          )
        : nothing;
    case "unfinished":
      return entry.text
        ? renderAnswer(entry.text, false, html`<footer>Stopped before the end</footer>`)
        : nothing;
    case "tool":
      return html`<p class="tool">${renderIcon("check")}Ran <code>${entry.text}</code></p>`;
    case "failed_tool":
      return html`<p class="tool failed">
        ${renderIcon("close")}<code>${entry.text}</code> gave no result
      </p>`;
    case "compaction":
      return html`<p class="divider">Earlier messages were summarized for the agent</p>`;
    case "reset":
      return html`<p class="divider">The conversation starts afresh</p>`;
  }
}

/**
 * @param {{text: string, at: number, senderName: string}} entry
 * @param {TimelineMessage | undefined} message
 * @param {unknown} files
 * @param {CurrentUser} currentUser
 */
function renderUserMessage({ text, at, senderName }, message, files, currentUser) {
  const isOwn = message
    ? message.senderId === currentUser.senderId
    : senderName === currentUser.name;
  const state = message?.outcome ?? message?.phase;
  const label = message && renderStateBadge(message);
  return html`<article
      class="user-message"
      data-state=${state ?? nothing}
      aria-label=${isOwn ? "You" : senderName}
    >
      ${isOwn ? nothing : html`<bdi class="sender">${senderName}</bdi>`} ${files}
      ${text ? html`<div class="bubble markdown" dir="auto">${renderMarkdown(text, false)}</div>` : nothing}
      <footer>
        ${message?.reason && state !== "handled" ? html`<span class="reason">${capitalize(message.reason)}</span>` : nothing}
        ${message && currentUser.admin ? html`<a href="#/dashboard/messages/${message.number}" title="Show this message's timeline">${label}</a>` : label}
        <time title=${formatDateTime(at)}>${formatTime(at)}</time>
      </footer>
    </article>
    ${message?.notice ? renderNotice(message.notice) : nothing}`;
}

/**
 * @param {string} text
 * @param {boolean} streaming
 * @param {unknown} footer
 */
const renderAnswer = (text, streaming, footer) =>
  html`<article class="answer" aria-label="Agent" aria-busy=${streaming}>
    <div class="markdown">${renderMarkdown(text, streaming)}</div>
    ${footer}
  </article>`;

/** @param {string} text */
const renderNotice = (text) =>
  html`<aside class="notice markdown" aria-label="Gateway">${renderMarkdown(text, false)}</aside>`;

/** @param {string} tool */
const renderActivity = (tool) =>
  html`<p class="tool activity">
    <span class="pulse"></span>${tool ? html`Running <code>${tool}</code>` : "Working…"}
  </p>`;

/**
 * Shows the delivery state instead of the outcome while the answer has not reached its platform.
 * @param {TimelineMessage} message
 */
function renderStateBadge({ outcome, phase, delivery = "sent" }) {
  const [state, label] =
    delivery === "sent"
      ? [outcome ?? phase, outcome ?? phase]
      : [delivery === "pending" ? "pending" : "bad", `answer ${DELIVERY_LABELS[delivery]}`];
  return html`<span class="badge" data-state=${state}>${capitalize(label)}</span>`;
}
