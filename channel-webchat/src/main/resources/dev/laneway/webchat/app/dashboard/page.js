import { html, nothing } from "../lit.js";
import { Resource } from "../resource.js";
import { AccessPanel } from "./access.js";
import { BackgroundPanel } from "./background.js";
import { AdminClient } from "./client.js";
import { MessagesPanel } from "./messages.js";
import { OverviewPanel } from "./overview.js";
import { SendsPanel } from "./sends.js";
import { UsagePanel } from "./usage.js";

/** @import { Connection } from "../connection.js" */
/** @import { Display } from "../display.js" */
/** @import { Panel, Status } from "./admin.js" */
/** @typedef {{name: string, panel: Panel, getBadgeCount?: (status: Status) => number}} Tab */

const POLL_INTERVAL_MS = 1000;

/** The operator's dashboard. It polls only while it is visible. */
export class Dashboard {
  #connection;

  /** @type {Tab[]} */
  #tabs;
  /** @type {Tab | undefined} */
  #tab;
  #argument = "";
  /** @type {Status | undefined} */
  #status;
  /** @type {Resource<{status: Status, data: unknown}>} */
  #content;
  #timer = 0;

  /**
   * @param {Connection} connection
   * @param {Display} display
   */
  constructor(connection, display) {
    this.#connection = connection;

    this.#content = new Resource(display);
    const admin = new AdminClient(connection, display, () => this.#poll());
    this.#tabs = [
      { name: "Overview", panel: new OverviewPanel(admin) },
      { name: "Messages", panel: new MessagesPanel(admin) },
      {
        name: "Access",
        panel: new AccessPanel(admin),
        getBadgeCount: ({ backlog }) => backlog.pairingRequests,
      },
      {
        name: "Sends",
        panel: new SendsPanel(admin),
        getBadgeCount: ({ backlog: { sends } }) => sends.uncertain + sends.undeliverable,
      },
      { name: "Background", panel: new BackgroundPanel(admin) },
      { name: "Usage", panel: new UsagePanel(admin) },
    ];
    document.addEventListener("visibilitychange", () => this.#poll());
  }

  /** @param {string[]} path the URL fragment segments after `dashboard` */
  show([name, argument = ""]) {
    const tab =
      this.#tabs.find((candidate) => candidate.name.toLowerCase() === name) ?? this.#tabs[0];
    if (tab !== this.#tab) this.#content.reset();
    this.#tab = tab;
    this.#argument = argument;
    this.#poll();
  }

  hide() {
    this.#tab = undefined;
  }

  async #poll() {
    const tab = this.#tab;
    clearTimeout(this.#timer);
    if (!tab || document.hidden) return;
    await this.#content.load(tab.name, async () => {
      const [status, data] = await Promise.all([
        this.#connection.request("admin.status"),
        tab.panel.load(this.#argument),
      ]);
      this.#status = status;
      return { status, data };
    });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#poll(), POLL_INTERVAL_MS);
  }

  /** @param {unknown} menu */
  render(menu) {
    const status = this.#status;
    /** @param {Tab} tab */
    const renderTabLink = (tab) => {
      const count = status && tab.getBadgeCount?.(status);
      return html`<a
        href="#/dashboard/${tab.name.toLowerCase()}"
        aria-current=${tab === this.#tab ? "page" : nothing}
        >${tab.name}${count ? html`<span class="badge" data-state="pending">${count}</span>` : nothing}</a
      >`;
    };
    return html`<header class="top">
        ${menu}
        <h1>Dashboard</h1>
        <span class="spacer"></span>
        ${status ? html`<span class="key">Laneway ${status.version}</span>` : nothing}
      </header>
      <nav class="tabs" aria-label="Dashboard">${this.#tabs.map(renderTabLink)}</nav>
      <div class="dashboard" tabindex="-1" data-focus-fallback>
        ${this.#content.render(
          ({ status, data }) =>
            html`${status.problems.map((problem) => html`<p class="error">${problem}</p>`)}
            ${this.#tab?.panel.render(data, status, this.#argument)}`,
        )}
      </div>`;
  }
}
