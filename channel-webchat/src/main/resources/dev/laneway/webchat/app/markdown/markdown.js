import { Lexer } from "/lib/marked/lib/marked.esm.js";
import { Directive, directive, guard, html } from "../lit.js";
import { Renderer } from "./renderer.js";

/** @import { Links, Token } from "/lib/marked/lib/marked.esm.js" */

/**
 * The number of trailing blocks that appended text can still change, as when a list continues after
 * a blank line.
 */
const UNSTABLE_BLOCK_COUNT = 3;
/** Blocks are grouped so that `content-visibility` can skip off-screen groups. */
const BLOCKS_PER_GROUP = 20;

/**
 * Renders streamed Markdown incrementally. Only the trailing blocks are parsed and rendered again.
 */
class IncrementalMarkdown extends Directive {
  #stableText = "";
  /** @type {Token[]} */
  #stableTokens = [];
  /** @type {Links} */
  #links = Object.create(null);

  /**
   * @param {string} source
   * @param {boolean} streaming
   */
  render(source, streaming) {
    const text = source.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.#stableText)) {
      this.#stableText = "";
      this.#stableTokens = [];
      this.#links = Object.create(null);
    }
    const lexer = new Lexer({ gfm: true, breaks: true });
    Object.assign(lexer.tokens.links, this.#links);
    let stableLength = this.#stableText.length;
    const tailTokens = tokenizeBlocks(lexer, text.slice(stableLength));
    let stableCount = 0;
    for (
      ;
      stableCount < tailTokens.length - UNSTABLE_BLOCK_COUNT &&
      text.startsWith(tailTokens[stableCount].raw, stableLength);
      stableCount++
    ) {
      const token = tailTokens[stableCount];
      stableLength += token.raw.length;
      if (token.type === "def") this.#links[token.tag] = { href: token.href, title: token.title };
    }
    this.#stableTokens = this.#stableTokens.concat(tailTokens.splice(0, stableCount));
    this.#stableText = text.slice(0, stableLength);

    const renderer = new Renderer(lexer);
    // A link definition can follow its use, so definitions apply only when the text is complete.
    const definitionCount = streaming ? 0 : Object.keys(lexer.tokens.links).length;
    const tokens = this.#stableTokens.concat(tailTokens).filter(({ type }) => type !== "space");
    /** @param {Token} token */
    const renderBlock = (token) => {
      const isStreamingBlock = streaming && token === tokens.at(-1);
      return guard([token.raw, isStreamingBlock, definitionCount], () =>
        renderer.renderBlock(token, isStreamingBlock),
      );
    };
    return Array.from(
      { length: Math.ceil(tokens.length / BLOCKS_PER_GROUP) },
      (_, i) =>
        html`<div class="blocks">
          ${tokens.slice(i * BLOCKS_PER_GROUP, (i + 1) * BLOCKS_PER_GROUP).map(renderBlock)}
        </div>`,
    );
  }
}

/**
 * @param {Lexer} lexer
 * @param {string} text
 * @returns {Token[]}
 */
function tokenizeBlocks(lexer, text) {
  try {
    return lexer.blockTokens(text, []);
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "html", raw: text, text }];
  }
}

export const renderMarkdown = directive(IncrementalMarkdown);
