import { renderCopyButton } from "../clipboard.js";
import { guard, html, nothing, until } from "../lit.js";
import { highlightCode } from "./highlight.js";
import { maskSyntax, unmaskProse, unmaskSyntax } from "./mask.js";

/** @import { Lexer, MarkedToken, Token, Tokens } from "/lib/marked/lib/marked.esm.js" */

/** A longer paragraph is rendered as plain text, because inline parsing can take quadratic time. */
const MAX_INLINE_PARSE_LENGTH = 5000;
const MAX_HIGHLIGHT_LENGTH = 30_000;
/** Deeper content is rendered as plain text, because recursion could overflow the stack. */
const MAX_NESTING_DEPTH = 12;
const FORMATTING_TAG = /^<(b|strong|summary|i|em|s|del|code|kbd|sub|sup|u|ins|mark|small)>$/i;
/** The maximum number of tokens between two formatting tags. */
const MAX_CHILD_COUNT = 24;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

/**
 * Renders Markdown tokens. Text is never parsed as HTML: tags other than paired formatting tags
 * are displayed literally, images become links, and only http, https and mailto links are kept.
 */
export class Renderer {
  #lexer;

  /** @param {Lexer} lexer */
  constructor(lexer) {
    this.#lexer = lexer;
  }

  /**
   * @param {Token} anyToken
   * @param {boolean} isStreaming
   * @param {number} depth
   * @returns {unknown}
   */
  renderBlock(anyToken, isStreaming, depth = 0) {
    if (depth > MAX_NESTING_DEPTH) return renderPlainText(anyToken.raw);
    const token = /** @type {MarkedToken} */ (anyToken);
    switch (token.type) {
      case "space":
      case "def":
        return nothing;
      case "paragraph":
        return html`<p dir="auto">${this.#renderInlineText(token.text)}</p>`;
      case "text":
        return this.#renderInlineText(token.text);
      case "heading":
        return html`<p
          class="heading"
          role="heading"
          aria-level=${Math.min(token.depth + 1, 6)}
          dir="auto"
        >
          ${this.#renderInlineText(token.text)}
        </p>`;
      case "hr":
        return html`<hr />`;
      case "blockquote":
        return html`<blockquote>
          ${token.tokens.map((child) => this.renderBlock(child, false, depth + 1))}
        </blockquote>`;
      case "list": {
        const items = token.items.map((item) =>
          guard([item.raw, token.loose], () => this.#renderListItem(item, depth)),
        );
        return token.ordered
          ? html`<ol start=${token.start}>
              ${items}
            </ol>`
          : html`<ul>
              ${items}
            </ul>`;
      }
      case "checkbox":
        return nothing;
      case "table":
        return this.#renderTable(token);
      case "code":
        return renderCodeBlock(token, isStreaming);
      default:
        return html`<p>${renderPlainText(token.raw.trimEnd())}</p>`;
    }
  }

  /**
   * @param {Tokens.ListItem} item
   * @param {number} depth
   */
  #renderListItem({ task, checked, tokens }, depth) {
    const checkbox = task
      ? html`<input type="checkbox" disabled .checked=${checked ?? false} aria-label="Done" />`
      : nothing;
    return html`<li>
      ${checkbox}${tokens.map((child) => this.renderBlock(child, false, depth + 1))}
    </li>`;
  }

  /** @param {Tokens.Table} table */
  #renderTable({ header, rows }) {
    /** @param {Tokens.TableCell[]} cells */
    const renderRow = (cells) =>
      html`<tr>
        ${cells.map((cell) => html`<td data-align=${cell.align ?? nothing}>${this.#renderInlineText(cell.text)}</td>`)}
      </tr>`;
    return html`<div class="table" tabindex="0">
      <table>
        <thead>
          <tr>
            ${header.map((cell) => html`<th data-align=${cell.align ?? nothing}>${this.#renderInlineText(cell.text)}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.map((cells) =>
            guard(
              cells.map(({ text }) => text),
              () => renderRow(cells),
            ),
          )}
        </tbody>
      </table>
    </div>`;
  }

  /** @param {string} text */
  #renderInlineText(text) {
    return text.length > MAX_INLINE_PARSE_LENGTH
      ? renderPlainText(text)
      : this.#renderInlineTokens(this.#lexer.inlineTokens(maskSyntax(text)));
  }

  /**
   * @param {Token[]} tokens
   * @param {number} depth
   * @returns {unknown[]}
   */
  #renderInlineTokens(tokens, depth = 0) {
    if (depth > MAX_NESTING_DEPTH) return tokens.map(({ raw }) => unmaskSyntax(raw));
    let closingIndex = -1;
    return /** @type {MarkedToken[]} */ (tokens).map((token, index) => {
      if (index <= closingIndex) return nothing;
      closingIndex = findClosingTag(tokens, index);
      if (closingIndex >= 0) {
        const children = this.#renderInlineTokens(tokens.slice(index + 1, closingIndex), depth + 1);
        return renderElement(token.raw.slice(1, -1).toLowerCase(), children);
      }
      switch (token.type) {
        case "strong":
          return html`<strong>${this.#renderInlineTokens(token.tokens, depth + 1)}</strong>`;
        case "em":
          return html`<em>${this.#renderInlineTokens(token.tokens, depth + 1)}</em>`;
        case "del":
          return html`<del>${this.#renderInlineTokens(token.tokens, depth + 1)}</del>`;
        case "codespan":
          return html`<code>${unmaskSyntax(token.text)}</code>`;
        case "br":
          return html`<br />`;
        case "link":
          return renderLink(
            unmaskSyntax(token.href),
            this.#renderInlineTokens(token.tokens, depth + 1),
          );
        case "image":
          return renderLink(
            unmaskSyntax(token.href),
            unmaskSyntax(`Image: ${token.text || token.href}`),
          );
        case "escape":
          return token.text;
        default:
          return /^<br ?\/?>$/i.test(token.raw)
            ? html`<br />`
            : unmaskProse(token.raw).replace(/&#?\w{1,32};/g, decodeEntity);
      }
    });
  }
}

/**
 * Returns the index of the tag that closes the formatting tag at `index`, or -1.
 * @param {Token[]} tokens
 * @param {number} index
 */
function findClosingTag(tokens, index) {
  const name = tokens[index].type === "html" && FORMATTING_TAG.exec(tokens[index].raw)?.[1];
  if (!name || tokens[index + 1]?.raw.startsWith(" ")) return -1;
  const childCount = tokens
    .slice(index + 1, index + MAX_CHILD_COUNT + 2)
    .findIndex(({ raw }) => raw.toLowerCase() === `</${name.toLowerCase()}>`);
  return childCount > 0 ? index + childCount + 1 : -1;
}

/**
 * @param {string} name a name that {@link FORMATTING_TAG} matches
 * @param {unknown} children
 */
function renderElement(name, children) {
  if (/^(b|strong|summary)$/.test(name)) return html`<strong>${children}</strong>`;
  if (/^(i|em)$/.test(name)) return html`<em>${children}</em>`;
  if (/^(s|del)$/.test(name)) return html`<del>${children}</del>`;
  if (/^(code|kbd)$/.test(name)) return html`<code>${children}</code>`;
  if (name === "sub") return html`<sub>${children}</sub>`;
  return name === "sup" ? html`<sup>${children}</sup>` : children;
}

/** @param {string} entity such as `&amp;` */
const decodeEntity = (entity) =>
  new DOMParser().parseFromString(`.${entity}`, "text/html").body.textContent.slice(1);

/**
 * @param {string} href
 * @param {unknown} label
 */
const renderLink = (href, label) =>
  SAFE_LINK.test(href)
    ? html`<a href=${href} title=${href} target="_blank" rel="noopener noreferrer">${label}</a>`
    : label;

/**
 * Splits `text` into fragments of 100 lines, so the browser lays out only the last one while
 * streaming.
 * @param {string} text
 */
const renderPlainText = (text) =>
  (text.match(/(?:[^\n]*\n){1,100}|[^\n]+/g) ?? []).map(
    (fragment) => html`<span class="plain">${fragment}</span>`,
  );

/**
 * @param {Tokens.Code} token
 * @param {boolean} isStreaming
 */
function renderCodeBlock({ text, lang }, isStreaming) {
  const language = lang?.split(/\s/)[0] ?? "";
  const highlighted =
    language && !isStreaming && text.length <= MAX_HIGHLIGHT_LENGTH
      ? highlightCode(text, language).then((runs) =>
          runs.map(([scope, part]) => (scope ? html`<span class=${scope}>${part}</span>` : part)),
        )
      : undefined;
  return html`<figure class="code">
    <figcaption><span>${language}</span>${renderCopyButton(text)}</figcaption>
    <pre
      tabindex="0"
    ><code>${highlighted ? until(highlighted, renderPlainText(text)) : renderPlainText(text)}</code></pre>
  </figure>`;
}
