package dev.laneway.support.markdown;

import java.nio.charset.StandardCharsets;

/** The unit of a platform's message length limit. */
public enum Measure {
  /** UTF-16 code units of the displayed text, excluding markup. */
  VISIBLE_CHARACTERS,
  /** UTF-8 bytes of the displayed text, excluding markup. */
  VISIBLE_BYTES,
  /** UTF-16 code units of the payload, including markup and escapes. */
  RAW_CHARACTERS,
  /** UTF-8 bytes of the payload, including markup and escapes. */
  RAW_BYTES;

  /** Returns the length of {@code text} in this unit. */
  public int length(String text) {
    return switch (this) {
      case VISIBLE_CHARACTERS, RAW_CHARACTERS -> text.length();
      case VISIBLE_BYTES, RAW_BYTES -> text.getBytes(StandardCharsets.UTF_8).length;
    };
  }

  boolean countsMarkup() {
    return this == RAW_CHARACTERS || this == RAW_BYTES;
  }
}
