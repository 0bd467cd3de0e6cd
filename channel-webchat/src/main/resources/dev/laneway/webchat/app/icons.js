import { html } from "./lit.js";

/** @typedef {keyof typeof ICON_PATHS} IconName */

const ICON_PATHS = {
  attach:
    "M19 11l-7.5 7.5a4.6 4.6 0 0 1-6.5-6.5l7.5-7.5a3 3 0 0 1 4.3 4.3l-7.4 7.4a1.4 1.4 0 0 1-2-2L15 7.6",
  back: "M19 12H5M11 6l-6 6 6 6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  dashboard: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  down: "M12 5v14M6 13l6 6 6-6",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  signOut: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  menu: "M4 7h16M4 12h16M4 17h16",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  trash: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13M10 11v5M14 11v5",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
};

/** @param {IconName} name */
export const renderIcon = (name) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${ICON_PATHS[name]} />
  </svg>`;

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => void} action
 */
export const renderIconButton = (name, label, action) =>
  html`<button
    type="button"
    class="icon-button"
    aria-label=${label}
    title=${label}
    @click=${action}
  >
    ${renderIcon(name)}
  </button>`;
