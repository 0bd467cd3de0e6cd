package dev.laneway.plugin.agent;

import java.util.function.LongBinaryOperator;

/**
 * The token counts of one or more model calls.
 *
 * @param cacheReadTokens the part of {@code inputTokens} that was read from a prompt cache
 * @param cacheWriteTokens the part of {@code inputTokens} that was written to a prompt cache
 * @param reasoningTokens the part of {@code outputTokens} that was reasoning
 */
public record TokenUsage(
    long inputTokens,
    long outputTokens,
    long cacheReadTokens,
    long cacheWriteTokens,
    long reasoningTokens) {
  public static final TokenUsage NONE = new TokenUsage(0, 0);

  public TokenUsage(long inputTokens, long outputTokens) {
    this(inputTokens, outputTokens, 0, 0, 0);
  }

  public TokenUsage plus(TokenUsage other) {
    return combine(other, Long::sum);
  }

  /** Returns the maximum of each count, which merges cumulative reports of the same call. */
  public TokenUsage max(TokenUsage other) {
    return combine(other, Math::max);
  }

  public long sumTokens() {
    return inputTokens + outputTokens;
  }

  private TokenUsage combine(TokenUsage other, LongBinaryOperator operator) {
    return new TokenUsage(
        operator.applyAsLong(inputTokens, other.inputTokens),
        operator.applyAsLong(outputTokens, other.outputTokens),
        operator.applyAsLong(cacheReadTokens, other.cacheReadTokens),
        operator.applyAsLong(cacheWriteTokens, other.cacheWriteTokens),
        operator.applyAsLong(reasoningTokens, other.reasoningTokens));
  }
}
