import { formatTime, quoteText, toChatUrl } from "../format.js";
import { html, nothing } from "../lit.js";
import { renderBadge, renderCard, renderRow } from "./components.js";
import { JobForm } from "./job-form.js";

/** @import { Job, Severity, Status, Task } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */

/** @type {Record<string, Severity>} */
const ACTIVE_STATE_SEVERITIES = {
  assembling: "pending",
  queued: "pending",
  folded: "pending",
  steered: "good",
  running: "good",
};

/** Background tasks and cron jobs. */
export class BackgroundPanel {
  #admin;
  #jobForm;

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
    this.#jobForm = new JobForm(admin);
  }

  /** @returns {Promise<[{jobs: Job[]}, {tasks: Task[]}]>} */
  load() {
    return Promise.all([this.#admin.read("cron.list"), this.#admin.read("tasks.list")]);
  }

  /**
   * @param {[{jobs: Job[]}, {tasks: Task[]}]} data
   * @param {Status} status
   */
  render([{ jobs }, { tasks }], { channels }) {
    const jobRows = this.#admin.renderRows(
      "jobs",
      jobs,
      ({ id }) => id,
      (job) => this.#renderJob(job),
      "No job is scheduled.",
    );
    const taskRows = this.#admin.renderRows(
      "tasks",
      tasks,
      ({ id }) => id,
      (task) => this.#renderTask(task),
      "No background task has run.",
    );
    return html`${renderCard("Cron jobs", html`${this.#jobForm.render(channels)}${jobRows}`, this.#jobForm.renderOpenButton())}
    ${renderCard("Tasks", taskRows)}`;
  }

  /** @param {Job} job */
  #renderJob({ id, name, schedule, next, mode, destination, text }) {
    const admin = this.#admin;
    const paused = next === "paused";
    const title = quoteText(name || text);
    return renderRow({
      title: name || text,
      details: [schedule, paused ? "" : `next ${next}`, mode, destination],
      note: name && name !== text && text,
      badge: paused ? renderBadge("paused", "pending") : nothing,
      actions: [
        admin.renderAction(
          "Run now",
          "cron.run",
          { id },
          {
            confirmation:
              mode === "reminder"
                ? `Sent the reminder ${title} to ${destination}.`
                : `Started ${title}.`,
          },
        ),
        paused
          ? admin.renderAction(
              "Resume",
              "cron.resume",
              { id },
              { confirmation: `Resumed ${title}.` },
            )
          : admin.renderAction("Pause", "cron.pause", { id }, { confirmation: `Paused ${title}.` }),
        admin.renderAction(
          "Remove",
          "cron.remove",
          { id },
          { question: `Remove the job ${title}?`, confirmation: `Removed ${title}.` },
        ),
      ],
    });
  }

  /** @param {Task} task */
  #renderTask({ id, kind, label, state, reason, session, createdAt }) {
    return renderRow({
      title: html`<a href=${toChatUrl(session)}>${label || kind}</a>`,
      details: [kind, formatTime(createdAt), reason],
      badge: renderBadge(
        state,
        ACTIVE_STATE_SEVERITIES[state] ?? (state === "failed" ? "bad" : "neutral"),
      ),
      actions:
        state in ACTIVE_STATE_SEVERITIES
          ? this.#admin.renderAction(
              "Cancel",
              "tasks.cancel",
              { id },
              { confirmation: `Cancelled ${quoteText(label || kind)}.` },
            )
          : nothing,
    });
  }
}
