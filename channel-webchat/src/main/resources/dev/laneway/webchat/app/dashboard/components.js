import { capitalize } from "../format.js";
import { html, live, nothing } from "../lit.js";

/** @import { Severity } from "./admin.js" */

/**
 * @param {string} title
 * @param {unknown} content
 * @param {unknown} [aside] content rendered next to the title
 */
export const renderCard = (title, content, aside = nothing) =>
  html`<section class="card" aria-label=${title} tabindex="-1" data-focus-fallback>
    <header>
      <h2>${title}</h2>
      ${aside}
    </header>
    ${content}
  </section>`;

/** @param {{title: unknown, details: unknown[], note?: unknown, badge?: unknown, actions?: unknown, current?: boolean}} parts */
export const renderRow = ({ title, details, note, badge, actions, current }) =>
  html`<div class="row" aria-current=${current || nothing}>
    <div class="row-content">
      <bdi class="title">${title}</bdi>
      <small
        >${details.filter(Boolean).map((detail, i) => html`${i ? " · " : ""}<bdi>${detail}</bdi>`)}</small
      >
      ${note ? html`<p class="note">${note}</p>` : nothing}
    </div>
    <div class="row-actions">${badge}${actions}</div>
  </div>`;

/**
 * @param {string} state
 * @param {Severity} severity
 */
export const renderBadge = (state, severity) =>
  html`<span class="badge" data-state=${severity}>${capitalize(state.replace("-", " "))}</span>`;

/**
 * @param {number} number
 * @param {unknown} label
 */
export const renderTraceLink = (number, label) =>
  html`<a href="#/dashboard/messages/${number}">${label}</a>`;

/**
 * Renders the backtick-delimited spans of `text` as code.
 * @param {string} text
 */
export const renderInlineCode = (text) =>
  text.split("`").map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));

/**
 * @param {string} id
 * @param {string} label
 * @param {string[][]} options pairs of a value and its label
 * @param {string} selectedValue
 * @param {(value: string) => void} onChange
 */
export const renderSelect = (id, label, options, selectedValue, onChange) =>
  html`<label class="field"
    >${label}
    <select
      id=${id}
      @change=${(/** @type {{target: HTMLSelectElement}} */ { target }) => onChange(target.value)}
    >
      ${options.map(([value, text]) => html`<option value=${value} .selected=${live(value === selectedValue)}>${text}</option>`)}
    </select>
  </label>`;
