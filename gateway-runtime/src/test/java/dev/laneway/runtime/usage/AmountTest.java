package dev.laneway.runtime.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.agent.TokenUsage;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

final class AmountTest {
  private static final TokenUsage CACHED =
      new TokenUsage(1_000_000, 100_000, 600_000, 200_000, 50_000);
  private static final Amount.Rates PRICES = Amount.Rates.of(new ModelCost(3.0, 15.0, 0.3, 3.75));

  @Test
  void computeCost_cachedTokens_pricesEachTokenOnce() {
    assertThat(Amount.computeCost(CACHED, PRICES).getValue()).hasValue(new BigDecimal("3.03"));
    assertThat(Amount.computeCacheSavings(CACHED, PRICES).getValue())
        .hasValue(new BigDecimal("1.47"));
  }

  @Test
  void computeCacheSavings_onlyCacheWrites_isNegative() {
    assertThat(
            Amount.computeCacheSavings(new TokenUsage(1_000_000, 0, 0, 1_000_000, 0), PRICES)
                .format())
        .isEqualTo("-$0.7500");
  }

  @Test
  void computeCost_missingCachePrice_isUnknownOnlyIfCacheWasUsed() {
    var prices = Amount.Rates.of(new ModelCost(3.0, 15.0, null, null));
    assertThat(Amount.computeCost(CACHED, prices).getValue()).isEmpty();
    assertThat(Amount.computeCost(CACHED, prices).format()).isEqualTo("$2.1000 + unknown");
    assertThat(Amount.computeCacheSavings(CACHED, prices).format()).isEqualTo("unknown");
    assertThat(Amount.computeCost(new TokenUsage(1_000_000, 0), prices).format())
        .isEqualTo("$3.0000");
  }

  @Test
  void format_freeUnknownAndTinyAmounts_areDistinct() {
    var tokens = new TokenUsage(1, 0);
    assertThat(
            Amount.computeCost(tokens, Amount.Rates.of(new ModelCost(0.0, 0.0, null, null)))
                .format())
        .isEqualTo("$0.0000");
    assertThat(Amount.computeCost(tokens, Amount.Rates.of(ModelCost.UNKNOWN)).format())
        .isEqualTo("unknown");
    assertThat(Amount.computeCost(tokens, PRICES).format()).isEqualTo("$0.000003");
  }
}
