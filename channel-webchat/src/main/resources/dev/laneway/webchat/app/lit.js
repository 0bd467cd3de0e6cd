// The parts of lit-html that the app uses. It inserts every value as text, never as markup.
export { Directive, directive } from "/lib/lit-html/directive.js";
export { guard } from "/lib/lit-html/directives/guard.js";
export { live } from "/lib/lit-html/directives/live.js";
export { repeat } from "/lib/lit-html/directives/repeat.js";
export { until } from "/lib/lit-html/directives/until.js";
export { html, nothing, render, svg } from "/lib/lit-html/lit-html.js";
