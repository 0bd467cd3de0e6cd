import { html } from "./lit.js";

const CONFIRMATION_MS = 1500;

/**
 * Renders a button that copies `text`. It is hidden where the Clipboard API is unavailable, as over
 * plain HTTP on a LAN.
 * @param {string} text
 */
export function renderCopyButton(text) {
  /** @param {{currentTarget: HTMLElement}} event */
  const copyText = async ({ currentTarget: button }) => {
    button.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not allowed",
    );
    setTimeout(() => button.replaceChildren("Copy"), CONFIRMATION_MS);
  };
  return html`<button
    type="button"
    class="link copy"
    ?hidden=${!navigator.clipboard}
    @click=${copyText}
  >
    Copy
  </button>`;
}
