package dev.laneway.support;

import java.text.BreakIterator;
import java.util.Locale;

/** Fits button labels and similar names to a platform's limit. */
public final class ButtonLabels {
  private ButtonLabels() {}

  /**
   * Shortens {@code label} to {@code maxLength} UTF-16 units, between grapheme clusters, with an
   * ellipsis.
   */
  public static String truncateLabel(String label, int maxLength) {
    if (label.length() <= maxLength) {
      return label;
    }
    BreakIterator graphemes = BreakIterator.getCharacterInstance(Locale.ROOT);
    graphemes.setText(label);
    return label.substring(0, graphemes.preceding(maxLength)) + "…";
  }
}
