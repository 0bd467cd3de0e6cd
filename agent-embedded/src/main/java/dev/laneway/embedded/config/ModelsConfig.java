package dev.laneway.embedded.config;

import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.agent.ModelPrices;
import dev.laneway.plugin.config.Setting;
import java.util.HashMap;
import java.util.Map;

/** The {@code models} block. */
public record ModelsConfig(
    @Setting(
            value = "Whether to merge with the built-in providers or replace them.",
            byDefault = "merge")
        Mode mode,
    @Setting("Model servers, keyed by the provider part of provider/name.")
        Map<String, ProviderConfig> providers)
    implements ModelPrices {
  @Override
  public Map<String, ModelCost> getPricesByModel() {
    Map<String, ModelCost> prices = new HashMap<>();
    providers.forEach((name, provider) ->
        provider
            .models()
            .forEach(model -> prices.putIfAbsent(name + "/" + model.id(), model.cost())));
    return prices;
  }

  /** Whether configured providers are merged with the built-in providers or replace them. */
  public enum Mode {
    MERGE,
    REPLACE
  }
}
