import { renderCopyButton } from "../clipboard.js";
import { formatDuration, formatTime } from "../format.js";
import { html, repeat } from "../lit.js";
import { loadValue, saveValue } from "../tab-storage.js";
import { renderCard, renderRow } from "./components.js";

/** @import { Invitation, Pairing, Status } from "./admin.js" */
/** @import { AdminClient } from "./client.js" */
/** @typedef {{id: string, name: string, url: string}} InvitationLink */

const LINKS_STORAGE_KEY = "invitation-links";

/** Access control: pairing requests, paired users and guest invitations. */
export class AccessPanel {
  #admin;
  /** @type {InvitationLink[]} kept until dismissed, because the gateway returns each URL only once */
  #links = loadValue(LINKS_STORAGE_KEY, []);

  /** @param {AdminClient} admin */
  constructor(admin) {
    this.#admin = admin;
  }

  /** @returns {Promise<[Pairing, {invites: Invitation[]}]>} */
  load() {
    return Promise.all([this.#admin.read("pairing.list"), this.#admin.read("invites.list")]);
  }

  /**
   * @param {[Pairing, {invites: Invitation[]}]} data
   * @param {Status} status
   */
  render([pairing, { invites }], { now }) {
    const admin = this.#admin;
    const requests = admin.renderRows(
      "pairing requests",
      pairing.requests,
      ({ code }) => code,
      ({ code, senderId, senderName, excerpt, expiresAt }) =>
        renderRow({
          title: senderName,
          details: [senderId, `code ${code}`, `expires in ${formatDuration(expiresAt - now)}`],
          note: excerpt,
          actions: [
            admin.renderAction(
              "Approve",
              "pairing.approve",
              { code },
              { confirmation: `Approved ${senderName} (${senderId}).` },
            ),
            admin.renderAction(
              "Reject",
              "pairing.reject",
              { code },
              { confirmation: `Rejected ${senderName} (${senderId}).` },
            ),
          ],
        }),
      "No one is asking to pair.",
    );
    const paired = admin.renderRows(
      "paired users",
      pairing.paired,
      (pairedUser) => JSON.stringify(pairedUser),
      ({ senderId, senderName, approvedAt }) =>
        renderRow({
          title: senderName,
          details: [senderId, `approved ${formatTime(approvedAt)}`],
          actions: admin.renderAction(
            "Revoke",
            "pairing.revoke",
            { sender: senderId },
            {
              question: `Revoke ${senderName}'s pairing, cancel their work and discard their unsent replies?`,
              confirmation: `Revoked ${senderName} (${senderId}).`,
            },
          ),
        }),
      "No one has paired yet.",
    );
    return html`${renderCard("Pairing requests", requests)}${renderCard("Paired users", paired)}${renderCard("Guests of web chat", this.#renderGuests(invites))}`;
  }

  /** @param {Invitation[]} guests */
  #renderGuests(guests) {
    /** @param {Invitation} guest */
    const renderGuest = ({ id, name, createdAt }) =>
      renderRow({
        title: name,
        details: [id, `invited ${formatTime(createdAt)}`],
        actions: this.#admin.display.actions.render({
          label: "Revoke",
          target: id,
          question: `Revoke ${name}'s invitation and cancel their work?`,
          run: () =>
            this.#admin.change("invites.revoke", { name: id }).then(() => this.#dismissLink(id)),
          confirmation: `Revoked ${name}'s invitation.`,
        }),
      });
    return html`<form class="invite">
        <input
          id="guest-name"
          aria-label="A guest's name"
          placeholder="A colleague's name"
          autocomplete="off"
          required
        />
        ${this.#admin.display.actions.render({ label: "Invite", target: "", submitsForm: true, run: () => this.#createInvitation() })}
      </form>
      ${repeat(
        this.#links,
        ({ id }) => id,
        (link) => this.#renderLink(link),
      )}
      ${this.#admin.renderRows("guests", guests, ({ id }) => id, renderGuest, "No one is invited.")}`;
  }

  /** @param {InvitationLink} link */
  #renderLink({ id, name, url }) {
    return html`<div class="invitation-link" role="status">
      <p>
        Send this link to <bdi>${name}</bdi>. Once dismissed, it cannot be shown again.<br /><code
          class="secret"
          >${url}</code
        >
      </p>
      ${renderCopyButton(url)}
      ${this.#admin.display.actions.render({ label: "Dismiss", target: id, run: () => this.#dismissLink(id) })}
    </div>`;
  }

  async #createInvitation() {
    const input = /** @type {HTMLInputElement} */ (document.getElementById("guest-name"));
    const name = input.value;
    const link = await this.#admin.change("invites.create", { name });
    this.#setLinks([...this.#links, link]);
    if (input.value === name) input.value = "";
  }

  /** @param {string} id */
  #dismissLink(id) {
    this.#setLinks(this.#links.filter((link) => link.id !== id));
  }

  /** @param {InvitationLink[]} links */
  #setLinks(links) {
    this.#links = links;
    saveValue(LINKS_STORAGE_KEY, links);
  }
}
