import { html, nothing, svg } from "../lit.js";

const HEIGHT = 40;

/**
 * Renders a bar chart over time. Each bar shows a `total` with a `portion` highlighted.
 * @param {{label: string, total: number, portion: number, description?: string, isIncomplete?: boolean}[]} bars
 *   oldest first; the true total of an incomplete bar is unknown, so its whole column is shaded
 * @param {{total: string, portion: string, kind: string, format: (value: number) => string, hasAxis?: boolean}} legend
 */
export function renderChart(bars, { total, portion, kind, format, hasAxis }) {
  const peak = Math.max(0, ...bars.map((bar) => bar.total));
  /**
   * @param {number} i
   * @param {number} value
   * @param {string} className
   */
  const renderBar = (i, value, className) => {
    const height = value ? Math.max(1, (HEIGHT * value) / peak) : 0;
    return svg`<rect class=${className} x=${i + 0.12} y=${HEIGHT - height} width="0.76" height=${height} />`;
  };
  return html`<figure class="chart ${kind}">
    <svg
      viewBox="0 0 ${bars.length} ${HEIGHT}"
      preserveAspectRatio="none"
      role="img"
      aria-label="${total}: at most ${format(peak)}"
    >
      ${bars.map(
        (bar, i) => svg`<g>
        <title>${bar.label}: ${bar.description ?? `${total} ${format(bar.total)}, ${portion} ${format(bar.portion)}`}</title>
        <rect class=${bar.isIncomplete ? "incomplete" : "hover-area"} x=${i + 0.12} width="0.76" height=${HEIGHT} />
        ${renderBar(i, bar.total, "total")}${renderBar(i, bar.portion, "portion")}</g>`,
      )}
    </svg>
    ${hasAxis ? html`<p class="axis"><span>${bars[0].label}</span><span>${bars.at(-1)?.label}</span></p>` : nothing}
    <figcaption>
      <span class="total">${total}</span
      >${portion ? html`<span class="portion">${portion}</span>` : nothing}${bars.some((bar) => bar.isIncomplete) ? html`<span class="incomplete">Price unknown</span>` : nothing}<span
        class="spacer"
      ></span
      >${peak ? `Peak ${format(peak)}` : nothing}
    </figcaption>
  </figure>`;
}
