package dev.laneway.embedded.model;

import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * The ratio of one model's reported input tokens to their estimate. It is recorded by session,
 * because it depends on the text. Thread-safe.
 */
public final class TokenCalibration {
  private static final int MAX_SESSIONS = 10_000;

  /** One token per byte, which no tokenizer exceeds. */
  private static final double MAX_RATIO = 3;

  /** The ratios above 1, least recently recorded first. */
  private final SequencedMap<String, Double> ratiosBySession = new LinkedHashMap<>();

  /** Returns the latest ratio of {@code sessionKey}, which is at least 1. */
  public synchronized double getRatio(String sessionKey) {
    return ratiosBySession.getOrDefault(sessionKey, 1.0);
  }

  /** Records the token counts of one request. {@code estimatedTokens} must be positive. */
  public synchronized void recordRequest(
      String sessionKey, long estimatedTokens, long reportedTokens) {
    if (reportedTokens <= estimatedTokens) {
      ratiosBySession.remove(sessionKey);
      return;
    }
    ratiosBySession.putLast(
        sessionKey, Math.min(MAX_RATIO, (double) reportedTokens / estimatedTokens));
    if (ratiosBySession.size() > MAX_SESSIONS) {
      ratiosBySession.pollFirstEntry();
    }
  }
}
