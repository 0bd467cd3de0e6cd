import { UserError } from "../errors.js";
import { toChatUrl, formatDuration, quoteText, shortenKey } from "../format.js";
import { html, nothing, repeat } from "../lit.js";
import { renderChart } from "./chart.js";
import {
  renderBadge,
  renderCard,
  renderRow,
  renderInlineCode,
  renderTraceLink,
} from "./components.js";

/** @import { ChannelHealth, Lane, Status, Severity, QueuedWork } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */

/** @type {Record<ChannelHealth["state"], Severity>} */
const HEALTH_SEVERITIES = {
  starting: "pending",
  standby: "neutral",
  alive: "good",
  failing: "bad",
};

/** Lane usage, throughput, wait times and channel health. */
export class OverviewPanel {
  #admin;

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
  }

  /** This panel needs only `admin.status`. */
  async load() {}

  /**
   * @param {unknown} _data
   * @param {Status} status
   */
  render(_data, { now, lanes, queued, channels, nodes, suspended, series: { stepMs, buckets } }) {
    const periodLabel = `in the last ${formatDuration(stepMs * buckets.length)}`;
    const ended = buckets.reduce((sum, bucket) => sum + bucket.ended, 0);
    const started = buckets.reduce((sum, bucket) => sum + bucket.started, 0);
    const totalWaitMs = buckets.reduce(
      (sum, bucket) => sum + bucket.started * bucket.meanWaitMs,
      0,
    );
    const activeLanes = lanes.filter(
      (lane) =>
        lane.name === "main" ||
        lane.running ||
        lane.waiting ||
        this.#admin.display.lists.isHeld(`lane ${lane.name}`),
    );
    const idleLanes = lanes.filter((lane) => !activeLanes.includes(lane));
    return html`<div class="columns charts">
        ${renderCard(
          "Throughput",
          html`<p class="figure"><b>${ended.toLocaleString()}</b> ended ${periodLabel}</p>
            ${renderChart(
              buckets.map(({ at, ended, failed }) => ({
                label: formatClockTime(at),
                total: ended,
                portion: failed,
              })),
              {
                total: "Ended",
                portion: "Failed",
                kind: "throughput",
                format: (count) => `${count} in ${formatDuration(stepMs)}`,
              },
            )}`,
        )}
        ${renderCard(
          "Wait for a lane",
          html`<p class="figure">
              <b>${formatDuration(started && totalWaitMs / started)}</b> on average ${periodLabel}
            </p>
            ${renderChart(
              buckets.map(({ at, maxWaitMs, meanWaitMs }) => ({
                label: formatClockTime(at),
                total: maxWaitMs,
                portion: meanWaitMs,
              })),
              { total: "Longest", portion: "Mean", kind: "wait", format: formatDuration },
            )}`,
        )}
      </div>
      ${repeat(
        activeLanes,
        ({ name }) => name,
        (lane) => this.#renderLane(lane, lanes, now, nodes !== undefined),
      )}
      ${idleLanes.length ? html`<p class="idle">Idle lanes: ${idleLanes.map(({ name, cap }) => `${name} (${cap})`).join(", ")}</p>` : nothing}
      ${queued.count || this.#admin.display.lists.isHeld("queued") ? renderCard("Queued in their sessions", this.#renderWorkList("queued", [], queued.work, queued.count, now), html`<small>${queued.count}${suspended ? ` queued, ${suspended} waiting for a provider` : ""}</small>`) : nothing}
      ${nodes ? renderNodesCard(this.#admin, nodes, now) : nothing}
      ${renderCard(
        "Channels",
        this.#admin.renderRows(
          "channels",
          channels,
          ({ channel, account }) => `${channel} ${account}`,
          (health) => renderChannelRow(health, now),
          "No channel is on.",
        ),
      )}`;
  }

  /**
   * @param {Lane} lane
   * @param {Lane[]} allLanes
   * @param {number} now
   * @param {boolean} isClustered whether nodes share the queue, each with its own permits
   */
  #renderLane(lane, allLanes, now, isClustered) {
    const { name, cap, running, waiting, runningWork, waitingWork } = lane;
    const ownRunningWork = runningWork.filter((work) => findListingLane(work, allLanes) === lane);
    const [runningSuffix, waitingSuffix] = isClustered
      ? [" on this node", " for any node"]
      : ["", ""];
    const permitIndicators = Array.from(
      { length: Math.min(cap, 12) },
      (_, i) => html`<i data-acquired=${i < (running * Math.min(cap, 12)) / cap}></i>`,
    );
    return renderCard(
      `Lane ${name}`,
      this.#renderWorkList(
        `lane ${name}`,
        ownRunningWork,
        waitingWork,
        running + waiting,
        now,
        runningWork.length - ownRunningWork.length,
      ),
      html`<small
          >${running} of ${cap}
          running${runningSuffix}${waiting ? `, ${waiting} waiting${waitingSuffix}` : ""}</small
        ><span class="permits" aria-hidden="true">${permitIndicators}</span>`,
    );
  }

  /**
   * @param {string} listName
   * @param {QueuedWork[]} running
   * @param {QueuedWork[]} waiting
   * @param {number} total
   * @param {number} now
   * @param {number} elsewhereCount the part of `total` that another lane lists
   */
  #renderWorkList(listName, running, waiting, total, now, elsewhereCount = 0) {
    const items = [
      ...running
        .toSorted((a, b) => a.number - b.number)
        .map((work) => ({ ...work, isRunning: true })),
      ...waiting.map((work) => ({ ...work, isRunning: false })),
    ];
    const unlistedCount = total - items.length - elsewhereCount;
    const emptyText = elsewhereCount
      ? "Its runs are listed under their other lanes."
      : "Nothing runs or waits.";
    return html`${this.#admin.renderRows(
      listName,
      items,
      ({ number }) => number,
      (work) => this.#renderWork(work, now),
      emptyText,
    )}
    ${unlistedCount > 0 ? html`<p class="empty">And ${unlistedCount} more.</p>` : nothing}`;
  }

  /**
   * @param {QueuedWork & {isRunning: boolean}} work
   * @param {number} now
   */
  #renderWork({ number, sessionKey, excerpt, senderName, since, isRunning }, now) {
    const title = excerpt || `Message ${number}`;
    const abortWork = async () => {
      const { aborted } = await this.#admin.change("chat.abort", { sessionKey, number });
      if (!aborted) throw new UserError(`${quoteText(title)} had already ended.`);
    };
    return renderRow({
      title: renderTraceLink(number, title),
      details: [
        senderName,
        html`<a href=${toChatUrl(sessionKey)}>${shortenKey(sessionKey)}</a>`,
        formatDuration(now - since),
      ],
      badge: isRunning ? renderBadge("running", "good") : renderBadge("waiting", "pending"),
      actions: this.#admin.display.actions.render({
        label: isRunning ? "Stop" : "Cancel",
        target: number,
        run: abortWork,
        confirmation: `${isRunning ? "Stopped" : "Cancelled"} ${quoteText(title)}.`,
      }),
    });
  }
}

/** @param {number} epochMs */
const formatClockTime = (epochMs) => new Date(epochMs).toLocaleTimeString();

/**
 * A run can hold permits of several lanes. It is listed once: where it still waits, or else in its
 * most specific lane.
 * @param {QueuedWork} work
 * @param {Lane[]} lanes
 */
function findListingLane({ number }, lanes) {
  const containsWork = (/** @type {QueuedWork[]} */ list) =>
    list.some((other) => other.number === number);
  const holdingLanes = lanes.filter((lane) => containsWork(lane.runningWork));
  return (
    lanes.find((lane) => containsWork(lane.waitingWork)) ??
    holdingLanes.findLast(({ name }) => name !== "main") ??
    holdingLanes[0]
  );
}

/**
 * @param {ChannelHealth} health
 * @param {number} now
 */
const renderChannelRow = ({ channel, account, state, since, problem, fix }, now) =>
  renderRow({
    title: account === "default" ? channel : `${channel} (${account})`,
    details: [`For ${formatDuration(now - since)}`],
    note: problem && html`${renderInlineCode(problem)}<br />${renderInlineCode(fix)}`,
    badge: renderBadge(state, HEALTH_SEVERITIES[state]),
  });

/**
 * @param {AdminClient} admin
 * @param {NonNullable<Status["nodes"]>} nodes
 * @param {number} now
 */
const renderNodesCard = (admin, nodes, now) =>
  renderCard(
    "Nodes",
    admin.renderRows(
      "nodes",
      nodes,
      ({ name, connectedAt }) => `${name} ${connectedAt}`,
      ({ name, connectedAt }) =>
        renderRow({
          title: name,
          details: [`For ${formatDuration(now - connectedAt)}`],
          badge: renderBadge("connected", "good"),
        }),
      "No node is connected.",
    ),
  );
