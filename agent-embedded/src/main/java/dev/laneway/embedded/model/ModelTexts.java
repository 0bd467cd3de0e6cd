package dev.laneway.embedded.model;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Truncates and sanitizes text for model requests. */
public final class ModelTexts {
  private static final Pattern INVALID_NAME_CHARACTER = Pattern.compile("[^A-Za-z0-9_-]");
  private static final int MAX_NAME_LENGTH = 64;

  private ModelTexts() {}

  /**
   * Keeps {@code maxChars} characters from the start and end of {@code text}, and replaces the rest
   * with a marker that gives the omitted length.
   */
  public static String truncateMiddle(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    int headEnd = alignToCodePoint(text, maxChars - maxChars / 4);
    int tailStart = alignToCodePoint(text, text.length() - maxChars / 4);
    return text.substring(0, headEnd)
        + "\n["
        + (tailStart - headEnd)
        + " characters left out]\n"
        + text.substring(tailStart);
  }

  /** Returns {@code index}, or {@code index - 1} if it would split a surrogate pair. */
  public static int alignToCodePoint(String text, int index) {
    return index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index))
        ? index - 1
        : index;
  }

  /** Converts {@code name} to a tool name that every provider accepts. */
  public static String sanitizeToolName(String name) {
    String sanitized =
        name.isEmpty() ? "unnamed" : INVALID_NAME_CHARACTER.matcher(name).replaceAll("_");
    return sanitized.length() <= MAX_NAME_LENGTH
        ? sanitized
        : sanitized.substring(0, MAX_NAME_LENGTH - 9)
            + "_"
            + HexFormat.of().toHexDigits(name.hashCode());
  }

  public static MessageDigest createSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the first 128 bits of the SHA-256 hash of {@code text}, in hexadecimal. */
  public static String hashText(String text) {
    return HexFormat.of()
        .formatHex(createSha256().digest(text.getBytes(StandardCharsets.UTF_8)), 0, 16);
  }
}
