package dev.laneway.support;

/**
 * Notices that a runtime appends to a truncated answer, so that users do not take it for a complete
 * one.
 */
public final class TruncationNotices {
  public static final String TOKEN_LIMIT = "[The answer was cut off at the model's token limit.]";
  public static final String STOPPED = "[The model's provider stopped this answer early.]";

  private TruncationNotices() {}
}
