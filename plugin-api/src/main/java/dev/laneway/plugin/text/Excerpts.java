package dev.laneway.plugin.text;

/** Truncates user text for single-line display. */
public final class Excerpts {
  private Excerpts() {}

  /**
   * Returns the first {@code maxCodePoints} of {@code text} on one line, with an ellipsis if it was
   * truncated.
   */
  public static String truncateToLine(String text, int maxCodePoints) {
    String stripped = text.strip();
    StringBuilder line = new StringBuilder();
    stripped
        .codePoints()
        .limit(maxCodePoints)
        .map(c -> Character.isWhitespace(c) || Character.isISOControl(c) ? ' ' : c)
        .forEach(line::appendCodePoint);
    return line.length() < stripped.length() ? line + "…" : line.toString();
  }

  /**
   * Returns a short prefix of {@code text} as a Markdown code span, so that it is not rendered as
   * markup.
   */
  public static String toCodeSpan(String text) {
    return text.isBlank() ? "an attachment" : toCodeSpan(text, 40);
  }

  /** Returns the first {@code maxCodePoints} of {@code text} as a Markdown code span. */
  public static String toCodeSpan(String text, int maxCodePoints) {
    return "`" + truncateToLine(text, maxCodePoints).replace('`', '\'') + "`";
  }
}
