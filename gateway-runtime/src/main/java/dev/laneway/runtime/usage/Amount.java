package dev.laneway.runtime.usage;

import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.agent.TokenUsage;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sum in US dollars.
 *
 * @param knownPart the sum of the terms whose price is known
 * @param isComplete false if the price of any term is unknown
 */
public record Amount(BigDecimal knownPart, boolean isComplete) {
  static final Amount ZERO = new Amount(BigDecimal.ZERO, true);
  private static final Amount UNKNOWN = new Amount(BigDecimal.ZERO, false);
  private static final int PRICE_UNIT_DIGITS = 6;
  private static final int DISPLAY_SCALE = 4;

  /**
   * A model's {@link ModelCost} per token. Converting a {@code double} is slow, so a report does it
   * once.
   */
  record Rates(Amount input, Amount output, Amount cacheRead, Amount cacheWrite) {
    static Rates of(ModelCost prices) {
      return new Rates(
          toRate(prices.input()),
          toRate(prices.output()),
          toRate(prices.cacheRead()),
          toRate(prices.cacheWrite()));
    }

    private static Amount toRate(@Nullable Double price) {
      return price == null
          ? UNKNOWN
          : new Amount(BigDecimal.valueOf(price).scaleByPowerOfTen(-PRICE_UNIT_DIGITS), true);
    }
  }

  static Amount computeCost(TokenUsage tokens, Rates rates) {
    long cachedTokens = tokens.cacheReadTokens() + tokens.cacheWriteTokens();
    return rates
        .input
        .times(Math.max(0, tokens.inputTokens() - cachedTokens))
        .plus(rates.output.times(tokens.outputTokens()))
        .plus(computeCacheCost(tokens, rates));
  }

  /**
   * Returns the price of the cached tokens as ordinary input, minus their cost. It can be negative.
   */
  static Amount computeCacheSavings(TokenUsage tokens, Rates rates) {
    Amount uncached = rates.input.times(tokens.cacheReadTokens() + tokens.cacheWriteTokens());
    Amount cached = computeCacheCost(tokens, rates);
    return uncached.isComplete && cached.isComplete
        ? new Amount(uncached.knownPart.subtract(cached.knownPart), true)
        : UNKNOWN;
  }

  private static Amount computeCacheCost(TokenUsage tokens, Rates rates) {
    return rates
        .cacheRead
        .times(tokens.cacheReadTokens())
        .plus(rates.cacheWrite.times(tokens.cacheWriteTokens()));
  }

  private Amount times(long tokenCount) {
    return tokenCount == 0
        ? ZERO
        : new Amount(knownPart.multiply(BigDecimal.valueOf(tokenCount)), isComplete);
  }

  Amount plus(Amount other) {
    return new Amount(knownPart.add(other.knownPart), isComplete && other.isComplete);
  }

  /** Returns the exact sum without trailing zeros, or empty if it is incomplete. */
  public Optional<BigDecimal> getValue() {
    return isComplete
        ? Optional.of(new BigDecimal(knownPart.stripTrailingZeros().toPlainString()))
        : Optional.empty();
  }

  /** Formats the sum for people. An amount that is not zero is never rounded to zero. */
  public String format() {
    if (!isComplete && knownPart.signum() == 0) {
      return "unknown";
    }
    BigDecimal rounded = knownPart.setScale(DISPLAY_SCALE, RoundingMode.HALF_UP);
    BigDecimal displayed =
        rounded.signum() == knownPart.signum() ? rounded : knownPart.stripTrailingZeros();
    return (displayed.signum() < 0 ? "-$" : "$")
        + displayed.abs().toPlainString()
        + (isComplete ? "" : " + unknown");
  }
}
