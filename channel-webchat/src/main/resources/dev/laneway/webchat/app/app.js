import { ChatPage } from "./chat/page.js";
import { Connection } from "./connection.js";
import { Credentials } from "./credentials.js";
import { toChatUrl, generateId } from "./format.js";
import { renderIcon, renderIconButton } from "./icons.js";
import { html, nothing } from "./lit.js";
import { Display } from "./display.js";
import { SessionList } from "./sessions.js";
import { renderSignIn } from "./sign-in.js";

/** @import { Dashboard } from "./dashboard/page.js" */

const THEME_STORAGE_KEY = "laneway.theme";

/** The application shell: sign-in, the sidebar and routing by URL fragment. */
export class App {
  #credentials = new Credentials();
  #connection = new Connection(this.#credentials);
  #display = new Display(() => this.#renderPage());
  #sessions = new SessionList(this.#connection, this.#display);
  #chat = new ChatPage(this.#connection, this.#display);
  /** @type {Dashboard | undefined} */
  #dashboard;
  #dashboardVisible = false;
  #drawerOpen = false;
  /** The identity whose data is loaded. A different identity reloads the page. */
  #identity = "";

  start() {
    document.documentElement.dataset.theme = localStorage.getItem(THEME_STORAGE_KEY) ?? "";
    this.#credentials.consumeUrlSecret();
    this.#connection.on("state", () => this.#display.scheduleRender());
    this.#connection.on("open", () => this.#display.runRefresh(this.#onConnected()));
    addEventListener("hashchange", () => {
      if (this.#credentials.consumeUrlSecret()) this.#connection.connect();
      else this.#display.runRefresh(this.#applyRoute());
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || event.defaultPrevented || event.isComposing || event.repeat)
        return;
      if (this.#drawerOpen) this.#setDrawerOpen(false);
      else if (!this.#dashboardVisible) this.#chat.handleEscape();
    });
    this.#connection.connect();
    this.#display.scheduleRender();
  }

  async #onConnected() {
    const id = this.#connection.hello?.identity.id ?? "";
    const identity = this.#connection.hello?.identity.guest ? id : "operator";
    if (this.#identity && this.#identity !== identity) {
      location.replace("/");
      return;
    }
    this.#identity = identity;
    const connected = this.#chat.onConnected(identity);
    // Routing needs the guest's key prefix, which `chat.info` returns.
    if (this.#connection.hello?.identity.guest) await connected;
    await Promise.all([connected, this.#applyRoute()]);
    // Loaded ahead of use, so that it opens while the gateway is unreachable.
    if (this.#isAdmin()) await this.#loadDashboard();
  }

  async #loadDashboard() {
    const { Dashboard } = await import("./dashboard/page.js");
    this.#dashboard ??= new Dashboard(this.#connection, this.#display);
    return this.#dashboard;
  }

  async #applyRoute() {
    const [path, query] = location.hash.split("?");
    const [, page, ...pathSegments] = path.split("/");
    this.#drawerOpen = false;
    this.#dashboardVisible = page === "dashboard" && this.#isAdmin();
    if (this.#dashboardVisible) {
      this.#chat.hide();
      (await this.#loadDashboard()).show(pathSegments);
    } else {
      this.#dashboard?.hide();
      await this.#chat.show(
        (page === "chat" && pathSegments.join("/")) ||
          encodeURIComponent(`${this.#chat.keyPrefix}main`),
        Number(new URLSearchParams(query).get("at")),
      );
    }
  }

  #isAdmin() {
    return this.#connection.hello?.auth.scopes.includes("operator.admin") ?? false;
  }

  /** @param {boolean} open */
  #setDrawerOpen(open) {
    this.#drawerOpen = open;
    this.#display.renderNow();
    /** @type {HTMLElement | null} */ (
      document.querySelector(open ? ".new-chat" : ".menu button")
    )?.focus();
  }

  #toggleTheme() {
    const root = document.documentElement;
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem(THEME_STORAGE_KEY, root.dataset.theme);
  }

  async #signOut() {
    await this.#connection.request("auth.logout");
    sessionStorage.clear();
    this.#credentials.discardRejected();
    location.replace("/");
  }

  #renderPage() {
    const { state, errorMessage, hello } = this.#connection;
    if (state === "signed-out") {
      return renderSignIn(errorMessage, (password) => {
        this.#credentials.setPassword(password);
        this.#connection.connect();
      });
    }
    if (!hello) return html`<p class="splash" role="status">${errorMessage || "Connecting…"}</p>`;
    const menu = html`<span class="menu"
      >${renderIconButton("menu", "Show sessions", () => this.#setDrawerOpen(true))}</span
    >`;
    return html`<div class="shell" data-drawer=${this.#drawerOpen}>
      ${this.#renderSidebar(hello.identity)}
      <div class="scrim" @click=${() => this.#setDrawerOpen(false)}></div>
      <main ?inert=${this.#drawerOpen}>
        <div role="status">
          ${state === "open" ? nothing : html`<p class="offline">Reconnecting… ${errorMessage || "What you send is kept until then."}</p>`}
        </div>
        ${this.#dashboardVisible ? this.#dashboard?.render(menu) : this.#chat.render(menu)}
      </main>
    </div>`;
  }

  /** @param {{id: string, name: string, guest: boolean}} identity */
  #renderSidebar(identity) {
    const openNewChat = () => {
      location.hash = toChatUrl(`${this.#chat.keyPrefix}web:${generateId().slice(0, 10)}`);
    };
    // A link to the current page fires no `hashchange`, but must still close the drawer.
    const closeDrawerOnLink = (/** @type {{target: Element}} */ { target }) => {
      if (this.#drawerOpen && target.closest("a")) this.#setDrawerOpen(false);
    };
    return html`<nav class="sidebar" aria-label="Sessions" @click=${closeDrawerOnLink}>
      <p class="brand"><img src="/app/logo.svg" alt="" width="24" height="24" />Laneway</p>
      <button type="button" class="nav-item new-chat" @click=${openNewChat}>
        ${renderIcon("plus")}New chat
      </button>
      ${this.#isAdmin() ? html`<a class="nav-item" href="#/dashboard" aria-current=${this.#dashboardVisible ? "page" : nothing}>${renderIcon("dashboard")}Dashboard</a>` : nothing}
      ${this.#sessions.render(this.#dashboardVisible ? "" : this.#chat.sessionKey)}
      <footer>
        <bdi class="user-name">${identity.name}</bdi>
        ${identity.guest ? html`<span class="badge">Guest</span>` : nothing}
        <span class="spacer"></span>
        ${renderIconButton("theme", "Switch between light and dark", () => this.#toggleTheme())}
        ${identity.id === "operator" ? this.#display.actions.render({ label: "Sign out", icon: "signOut", target: "", run: () => this.#signOut() }) : nothing}
      </footer>
    </nav>`;
  }
}
