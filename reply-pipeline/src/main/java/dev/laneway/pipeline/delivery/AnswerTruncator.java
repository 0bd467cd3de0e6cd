package dev.laneway.pipeline.delivery;

import java.text.BreakIterator;
import java.util.Locale;

/** Enforces {@code limits.answerChars} on Markdown. */
public final class AnswerTruncator {
  private AnswerTruncator() {}

  /**
   * Returns {@code markdown} if it has at most {@code maxChars} characters, and otherwise its
   * beginning, cut between grapheme clusters and followed by a notice.
   */
  public static String truncate(String markdown, int maxChars) {
    if (markdown.length() <= maxChars) {
      return markdown;
    }
    BreakIterator graphemes = BreakIterator.getCharacterInstance(Locale.ROOT);
    // A boundary depends on the next code point, which has up to 2 characters.
    graphemes.setText(markdown.substring(0, Math.min(markdown.length(), maxChars + 2)));
    String prefix = markdown.substring(0, graphemes.preceding(maxChars + 1));
    String openFence = MarkdownBlocks.split(prefix, Integer.MAX_VALUE).openFence();
    return prefix
        + (openFence.isEmpty() ? "" : "\n" + openFence)
        + "\n\n"
        + formatNotice(maxChars, "characters");
  }

  static String formatNotice(int limit, String unit) {
    return String.format(
        Locale.ROOT, "[The answer was cut off at the limit of %,d %s.]", limit, unit);
  }
}
