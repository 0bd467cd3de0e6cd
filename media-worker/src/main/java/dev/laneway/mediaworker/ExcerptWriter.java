package dev.laneway.mediaworker;

import java.io.Writer;
import java.util.Locale;

/** Keeps the beginning and the end of a text of any length, in bounded memory. */
final class ExcerptWriter extends Writer {
  private static final int PART_CHARS = 500_000;

  private final StringBuilder head = new StringBuilder();
  private final StringBuilder tail = new StringBuilder();
  private long totalChars;

  @Override
  public void write(char[] characters, int offset, int length) {
    totalChars += length;
    int headLength = Math.min(length, PART_CHARS - head.length());
    head.append(characters, offset, headLength);
    tail.append(characters, offset + headLength, length - headLength);
    if (tail.length() > 2 * PART_CHARS) {
      tail.delete(0, tail.length() - PART_CHARS);
    }
  }

  /** Returns the text, with a marker in place of an omitted middle. */
  String getText() {
    if (!isTruncated()) {
      return head.toString() + tail;
    }
    int headEnd = PART_CHARS - (Character.isHighSurrogate(head.charAt(PART_CHARS - 1)) ? 1 : 0);
    int tailStart = tail.length() - PART_CHARS;
    tailStart += Character.isLowSurrogate(tail.charAt(tailStart)) ? 1 : 0;
    long omittedChars = totalChars - headEnd - (tail.length() - tailStart);
    return head.substring(0, headEnd)
        + "\n["
        + omittedChars
        + " characters omitted]\n"
        + tail.substring(tailStart);
  }

  /** Returns a clause for the sender, or an empty string if nothing is omitted. */
  String describeOmission() {
    return isTruncated()
        ? String.format(
            Locale.ROOT,
            "it has more than %,d characters, so the model is shown its beginning and its end",
            2 * PART_CHARS)
        : "";
  }

  private boolean isTruncated() {
    return totalChars > 2 * PART_CHARS;
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
