import { describeError } from "../errors.js";
import { quoteText } from "../format.js";
import { html, live, nothing } from "../lit.js";
import { renderSelect } from "./components.js";

/** @import { ChannelHealth } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */

/** @type {Record<string, {option: string, label: string, hint: string}>} by parameter of `cron.add` */
const SCHEDULE_KINDS = {
  every: { option: "At an interval", label: "Interval", hint: "Such as 30m, 2h or 1d" },
  at: { option: "Once", label: "Time", hint: "Such as 20m, 09:00 or 2030-01-31T09:00" },
  cron: {
    option: "By cron expression",
    label: "Expression",
    hint: "Such as 0 9 * * MON-FRI or @daily",
  },
};

const MODES = {
  isolated: "Run the agent without history",
  session: "Run the agent in the session",
  reminder: "Send the text as a reminder",
};

const createDefaultValues = () => ({
  name: "",
  text: "",
  mode: "isolated",
  scheduleKind: "every",
  schedule: "",
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  /** `channel/account`, or empty for web chat. */
  account: "",
  to: "",
  thread: "",
  session: "",
  agent: "",
});

/** @typedef {keyof ReturnType<typeof createDefaultValues>} FieldName */

/** The form that adds a cron job. The gateway validates it, and a rejection keeps the input. */
export class JobForm {
  #admin;
  #isOpen = false;
  #values = createDefaultValues();
  #errorMessage = "";

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
  }

  renderOpenButton() {
    const openForm = () => {
      this.#setOpen(true);
      document.getElementById("job-text")?.focus();
    };
    return this.#isOpen
      ? nothing
      : html`<button type="button" class="button new-job" @click=${openForm}>New job</button>`;
  }

  /** @param {ChannelHealth[]} channels */
  render(channels) {
    if (!this.#isOpen) return nothing;
    const { text, scheduleKind, account } = this.#values;
    const schedule = SCHEDULE_KINDS[scheduleKind];
    const destinations = channels
      .filter(({ channel }) => channel !== "webchat")
      .map(({ channel, account }) => [
        `${channel}/${account}`,
        account === "default" ? channel : `${channel} (${account})`,
      ]);
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#setOpen(false);
    };
    return html`<form class="job-form" aria-label="New job" @keydown=${onKey}>
      <label class="field wide"
        >Prompt or reminder
        <textarea
          id="job-text"
          rows="2"
          required
          .value=${live(text)}
          @input=${(/** @type {{target: HTMLTextAreaElement}} */ { target }) => this.#setValue("text", target.value)}
        ></textarea>
      </label>
      ${this.#renderInput("name", "Name", "Optional")}
      ${this.#renderSelect("mode", "Action", Object.entries(MODES))}
      ${this.#renderInput("agent", "Agent", "Optional; the default agent otherwise")}
      ${this.#renderSelect(
        "scheduleKind",
        "Schedule",
        Object.entries(SCHEDULE_KINDS).map(([kind, { option }]) => [kind, option]),
      )}
      ${this.#renderInput("schedule", schedule.label, schedule.hint, true)}
      ${this.#renderInput("timezone", "Time zone", "Such as Europe/Rome")}
      ${this.#renderSelect("account", "Send the result to", [["", "Web chat"], ...destinations])}
      ${account ? [this.#renderInput("to", "Chat id", "As the platform identifies the chat", true), this.#renderInput("thread", "Thread id", "Optional")] : nothing}
      ${this.#renderInput("session", "Session", account ? "Optional; its history gets the result" : "Optional; main otherwise")}
      <div class="wide" role="alert">
        ${this.#errorMessage ? html`<p class="error">${this.#errorMessage}</p>` : nothing}
      </div>
      <div class="wide buttons">
        <button type="button" class="button" @click=${() => this.#setOpen(false)}>Close</button>
        ${this.#admin.display.actions.render({ label: "Add job", target: "", submitsForm: true, run: () => this.#addJob() })}
      </div>
    </form>`;
  }

  /**
   * @param {FieldName} name
   * @param {string} label
   * @param {string} hint
   */
  #renderInput(name, label, hint, required = false) {
    return html`<label class="field"
      >${label}
      <input
        id="job-${name}"
        autocomplete="off"
        ?required=${required}
        .value=${live(this.#values[name])}
        @input=${(/** @type {{target: HTMLInputElement}} */ { target }) => this.#setValue(name, target.value)}
      />
      <small>${hint}</small>
    </label>`;
  }

  /**
   * @param {FieldName} name
   * @param {string} label
   * @param {string[][]} options
   */
  #renderSelect(name, label, options) {
    return renderSelect(`job-${name}`, label, options, this.#values[name], (value) =>
      this.#setValue(name, value),
    );
  }

  async #addJob() {
    const { scheduleKind, schedule, account, to, thread, ...params } = this.#values;
    const [channel, ...accountName] = account.split("/");
    const chat = account ? { channel, account: accountName.join("/"), to, thread } : {};
    try {
      const job = await this.#admin.change("cron.add", {
        ...params,
        ...chat,
        [scheduleKind]: schedule,
      });
      this.#values = createDefaultValues();
      this.#setOpen(false);
      this.#admin.display.showToast(`Added ${quoteText(job.name)}. It first runs at ${job.next}.`);
    } catch (error) {
      // The gateway names the schedule by its parameter, which the form labels differently.
      const label = SCHEDULE_KINDS[scheduleKind].label.toLowerCase();
      this.#errorMessage = describeError(error).replace(
        `: ${scheduleKind} must`,
        `: the ${label} must`,
      );
      this.#admin.display.renderNow();
      document.querySelector(".job-form .error")?.scrollIntoView({ block: "center" });
    }
  }

  /**
   * @param {FieldName} name
   * @param {string} value
   */
  #setValue(name, value) {
    this.#values[name] = value;
    this.#admin.display.scheduleRender();
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.#isOpen = isOpen;
    this.#errorMessage = "";
    this.#admin.display.renderNow();
  }
}
