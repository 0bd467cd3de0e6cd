package dev.laneway.support.markdown;

/**
 * The styles common to chat platforms. Headings are rendered as bold, and lists and tables as text.
 */
public enum Style {
  BOLD,
  ITALIC,
  STRIKETHROUGH,
  /** Inline code, which contains no other style. */
  CODE,
  /** A code block, never nested in another style. The detail is the language name, or empty. */
  CODE_BLOCK,
  /** The detail is an http, https or mailto URL without spaces, quotes or angle brackets. */
  LINK,
  /** A block quote. It spans complete lines and is never nested in another style. */
  QUOTE
}
