import { downloadUrl } from "../download.js";
import { capitalize } from "../format.js";
import { html, nothing } from "../lit.js";
import { Resource } from "../resource.js";
import { renderChart } from "./chart.js";
import { renderCard, renderSelect } from "./components.js";

/** @import { UsageDimension, UsageReport, UsageTotals } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */

/** A report sums many rows, so it is reloaded less often than the dashboard polls. */
const RELOAD_INTERVAL_MS = 10_000;
const DAY_MS = 86_400_000;
const MAX_TABLE_ROWS = 500;
const PERIOD_OPTIONS = ["7", "30", "90", "365"].map((days) => [days, `Last ${days} days`]);
const DIMENSION_OPTIONS = ["model", "sender", "chat", "channel", "agent", "day"].map((name) => [
  name,
  capitalize(name),
]);

const dollarFormat = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const smallDollarFormat = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
});
const compactFormat = new Intl.NumberFormat(undefined, { notation: "compact" });

/** Token usage and cost: charts by day, and a table that can be downloaded. */
export class UsagePanel {
  #admin;
  /** @type {Resource<{daily: UsageReport, grouped: UsageReport}>} */
  #reports;
  #days = 30;
  /** @type {UsageDimension} */
  #dimension = "model";
  #nextReloadTime = 0;

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
    this.#reports = new Resource(admin.display);
  }

  async load() {
    if (this.#reports.errorMessage || performance.now() > this.#nextReloadTime)
      await this.#loadReports();
  }

  #loadReports() {
    const params = this.#getParams();
    this.#nextReloadTime = performance.now() + RELOAD_INTERVAL_MS;
    return this.#reports.load(JSON.stringify(params), async () => {
      const [daily, grouped] = await Promise.all([
        this.#admin.read("usage.report", { ...params, by: ["day"] }),
        this.#admin.read("usage.report", params),
      ]);
      return { daily, grouped };
    });
  }

  #getParams() {
    return { days: this.#days, by: [this.#dimension] };
  }

  render() {
    /** @param {string} days */
    const selectPeriod = (days) => {
      this.#days = Number(days);
      this.#loadReports();
    };
    /** @param {string} dimension */
    const selectDimension = (dimension) => {
      this.#dimension = /** @type {UsageDimension} */ (dimension);
      this.#loadReports();
    };
    return html`<div class="filters">
        ${renderSelect("usage-period", "Period (UTC)", PERIOD_OPTIONS, String(this.#days), selectPeriod)}
        ${renderSelect("usage-dimension", "Table by", DIMENSION_OPTIONS, this.#dimension, selectDimension)}
      </div>
      ${this.#reports.render(
        ({ daily, grouped }) =>
          html`${renderCharts(daily)}
          ${renderCard(`Usage by ${this.#dimension}`, renderTable(grouped, this.#dimension), [this.#renderDownloadButton("json"), this.#renderDownloadButton("csv")])}`,
      )}`;
  }

  /** @param {"json" | "csv"} format */
  #renderDownloadButton(format) {
    const downloadReport = async () => {
      const params = this.#getParams();
      const content =
        format === "csv"
          ? // Without a byte order mark, Excel does not read the file as UTF-8.
            `\ufeff${(await this.#admin.read("usage.report", { ...params, format })).csv}`
          : JSON.stringify(await this.#admin.read("usage.report", params), null, 2);
      const url = URL.createObjectURL(new Blob([content]));
      downloadUrl(url, `usage-by-${params.by[0]}.${format}`);
      setTimeout(() => URL.revokeObjectURL(url), RELOAD_INTERVAL_MS);
    };
    return this.#admin.display.actions.render({
      label: format.toUpperCase(),
      target: "usage",
      run: downloadReport,
    });
  }
}

/** @param {UsageReport} report grouped by day */
function renderCharts({ since, until, rows, total, unpricedModels }) {
  const rowsByDay = new Map(rows.map((row) => [row.day, row]));
  const days = Array.from(
    { length: (Date.parse(until) - Date.parse(since)) / DAY_MS + 1 },
    (_, i) => {
      const label = new Date(Date.parse(since) + i * DAY_MS).toISOString().slice(0, 10);
      return { label, row: rowsByDay.get(label) };
    },
  );
  const costChart = renderChart(
    days.map(({ label, row }) => ({
      label,
      total: row?.knownCost ?? 0,
      portion: 0,
      description: row ? formatCost(row) : "no usage",
      isIncomplete: row && typeof row.cost !== "number",
    })),
    { total: "Cost", portion: "", kind: "cost", format: formatDollars, hasAxis: true },
  );
  const tokenChart = renderChart(
    days.map(({ label, row }) => ({
      label,
      total: row ? sumTokens(row) : 0,
      portion: row?.cacheReadTokens ?? 0,
    })),
    {
      total: "Tokens",
      portion: "Read from cache",
      kind: "tokens",
      format: compactFormat.format,
      hasAxis: true,
    },
  );
  return html`<div class="columns">
      ${renderCard(
        "Cost",
        html`<p class="figure">
            <b>${formatCost(total)}</b>
            <span>cache savings: ${formatDollars(total.cacheSavings)}</span>
          </p>
          ${costChart}`,
      )}
      ${renderCard(
        "Tokens",
        html`<p class="figure"><b>${compactFormat.format(sumTokens(total))}</b> input and output</p>
          ${tokenChart}`,
      )}
    </div>
    ${unpricedModels.length ? html`<p class="idle">No price is set for ${unpricedModels.join(", ")}. Add <code>cost</code> to the model in the configuration.</p>` : nothing}`;
}

/**
 * @param {UsageReport} report
 * @param {UsageDimension} dimension
 */
function renderTable({ rows, total }, dimension) {
  if (!rows.length) return html`<p class="empty">No tokens were used in this period.</p>`;
  /**
   * @param {unknown} label
   * @param {UsageTotals} totals
   */
  const renderTableRow = (label, totals) =>
    html`<tr>
      <th scope="row">${label}</th>
      <td>${formatCost(totals)}</td>
      ${[totals.inputTokens, totals.outputTokens, totals.cacheReadTokens, totals.cacheWriteTokens].map((count) => html`<td>${count.toLocaleString()}</td>`)}
      <td>${formatDollars(totals.cacheSavings)}</td>
    </tr>`;
  return html`<div class="usage-table" tabindex="0" role="group" aria-label="Table">
      <table>
        <thead>
          <tr>
            ${[capitalize(dimension), "Cost", "Input", "Output", "Cache read", "Cache write", "Cache savings"].map((name) => html`<th scope="col">${name}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.slice(0, MAX_TABLE_ROWS).map((row) => renderTableRow(row.senderName ? html`<bdi>${row.senderName}</bdi> <small>${row.sender}</small>` : row[dimension], row))}
        </tbody>
        <tfoot>
          ${renderTableRow("Total", total)}
        </tfoot>
      </table>
    </div>
    ${rows.length > MAX_TABLE_ROWS ? html`<p class="empty">The first ${MAX_TABLE_ROWS} of ${rows.length} rows. The total and the downloads include all.</p>` : nothing}`;
}

/** @param {UsageTotals} totals */
const sumTokens = ({ inputTokens, outputTokens }) => inputTokens + outputTokens;

/**
 * Formats an amount. One that is unknown or merely small is never shown as zero.
 * @param {number | null | undefined} amount
 */
function formatDollars(amount) {
  if (typeof amount !== "number") return "unknown";
  return (amount && Math.abs(amount) < 0.01 ? smallDollarFormat : dollarFormat).format(amount);
}

/** @param {UsageTotals} totals */
const formatCost = ({ cost, knownCost }) =>
  typeof cost !== "number" && knownCost
    ? `${formatDollars(knownCost)} + unknown`
    : formatDollars(cost);
