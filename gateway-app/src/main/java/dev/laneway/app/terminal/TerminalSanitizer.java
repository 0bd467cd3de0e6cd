package dev.laneway.app.terminal;

import java.util.function.IntFunction;

/** Removes terminal control characters from untrusted text. */
public final class TerminalSanitizer {

  private TerminalSanitizer() {}

  /** Returns {@code text} with each unsafe character replaced by U+FFFD. */
  public static String sanitizeText(String text) {
    return replaceUnsafe(text.replace("\r\n", "\n"), _ -> "\uFFFD");
  }

  /**
   * Like {@link #sanitizeText}, and also replaces newlines and tabs, so that {@code text} cannot
   * forge an output line.
   */
  public static String sanitizeLine(String text) {
    return sanitizeText(text).replace('\n', ' ').replace('\t', ' ');
  }

  /** Returns equivalent JSON in which the unsafe characters are escaped. */
  public static String sanitizeJson(String json) {
    return replaceUnsafe(json, "\\u%04x"::formatted);
  }

  private static String replaceUnsafe(String text, IntFunction<String> replacement) {
    var result = new StringBuilder();
    int copiedLength = 0;
    for (int index = 0; index < text.length(); index++) {
      if (isUnsafe(text.charAt(index))) {
        result.append(text, copiedLength, index).append(replacement.apply(text.charAt(index)));
        copiedLength = index + 1;
      }
    }
    return copiedLength == 0 ? text : result.append(text, copiedLength, text.length()).toString();
  }

  /**
   * Returns true for control characters except tab and newline, and bidirectional overrides and
   * isolates.
   */
  private static boolean isUnsafe(char character) {
    return (Character.isISOControl(character) && character != '\t' && character != '\n')
        || (character >= 0x202A && character <= 0x202E)
        || (character >= 0x2066 && character <= 0x2069);
  }
}
