package dev.laneway.webchat;

import org.jspecify.annotations.Nullable;

/**
 * Accumulates the text that a run streams. Not thread-safe: the events of one session are delivered
 * serially.
 */
final class DeltaBuffer {
  /** Up to this length, every delta carries the full text. */
  private static final int MAX_UNTHROTTLED_LENGTH = 2048;

  /** Longer text is resent after it grows by 1/16, which keeps the total bytes sent linear. */
  private static final int GROWTH_DIVISOR = 16;

  /**
   * It is also resent after {@code length / CHARACTERS_PER_MILLISECOND} ms, so slow streams update
   * smoothly.
   */
  private static final int CHARACTERS_PER_MILLISECOND = 10;

  private final StringBuilder text = new StringBuilder();
  private int lastSentLength;
  private long lastSentMillis;

  /** Appends {@code delta}, and returns true if it restarts the text. */
  boolean appendDelta(int offset, String delta) {
    boolean restart = offset == 0 && !text.isEmpty();
    if (restart) {
      text.setLength(0);
      lastSentLength = 0;
    }
    text.append(delta);
    return restart;
  }

  /** Returns the full text if it is due to be resent, otherwise null. */
  @Nullable String pollFullText(long nowMillis) {
    if (text.length() > MAX_UNTHROTTLED_LENGTH
        && text.length() - lastSentLength < lastSentLength / GROWTH_DIVISOR
        && nowMillis - lastSentMillis < text.length() / CHARACTERS_PER_MILLISECOND) {
      return null;
    }
    lastSentLength = text.length();
    lastSentMillis = nowMillis;
    return text.toString();
  }

  /** Returns the suffix of {@code answer} that was not streamed. */
  String getUnstreamedSuffix(String answer) {
    return answer.length() > text.length() && answer.startsWith(text.toString())
        ? answer.substring(text.length())
        : "";
  }
}
