package dev.laneway.store;

import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Escapes the characters that a database cannot store. UTF-8 has no lone surrogates and PostgreSQL
 * rejects NUL, so each is stored as the noncharacter U+FDD0 followed by four hex digits.
 */
final class TextEscaper {
  /** The highest code point. It is escaped in stored text, so it is an exclusive upper bound. */
  static final String MAX_TEXT = Character.toString(Character.MAX_CODE_POINT);

  private static final char ESCAPE = 0xFDD0;
  private static final Pattern ESCAPED = Pattern.compile(ESCAPE + "(\\p{XDigit}{4})");

  private TextEscaper() {}

  static String encode(String text) {
    StringBuilder encoded = null;
    int copiedLength = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c != 0 && c != ESCAPE && !Character.isSurrogate(c)) {
        continue;
      }
      int codePoint = text.codePointAt(i);
      if (Character.isSupplementaryCodePoint(codePoint) && codePoint != Character.MAX_CODE_POINT) {
        i++;
        continue;
      }
      if (encoded == null) {
        encoded = new StringBuilder();
      }
      encoded.append(text, copiedLength, i).append(ESCAPE).append(HexFormat.of().toHexDigits(c));
      copiedLength = i + 1;
    }
    return encoded == null ? text : encoded.append(text, copiedLength, text.length()).toString();
  }

  /**
   * Reverses {@link #encode}. An escape without digits is returned unchanged, so decoding never
   * fails.
   */
  static String decode(String stored) {
    return stored.indexOf(ESCAPE) < 0
        ? stored
        : ESCAPED.matcher(stored).replaceAll(TextEscaper::unescape);
  }

  private static String unescape(MatchResult escaped) {
    return Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(escaped.group(1))));
  }
}
