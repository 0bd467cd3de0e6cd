package dev.laneway.plugin.agent;

import dev.laneway.plugin.config.Setting;
import org.jspecify.annotations.Nullable;

/** A model's prices in US dollars per million tokens. An absent price is unknown, not zero. */
public record ModelCost(
    @Setting(value = "The price of input tokens that no prompt cache was involved in.", min = 0)
        @Nullable Double input,
    @Setting(value = "The price of output tokens, including reasoning.", min = 0)
        @Nullable Double output,
    @Setting(value = "The price of input tokens that were read from a prompt cache.", min = 0)
        @Nullable Double cacheRead,
    @Setting(value = "The price of input tokens that were written to a prompt cache.", min = 0)
        @Nullable Double cacheWrite) {
  public static final ModelCost UNKNOWN = new ModelCost(null, null, null, null);
}
