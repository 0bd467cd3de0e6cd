package dev.laneway.runtime.usage;

import dev.laneway.plugin.agent.ModelCost;
import dev.laneway.plugin.agent.ModelPrices;
import dev.laneway.plugin.config.Setting;
import dev.laneway.runtime.config.Config;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The prices in the {@code models} section. It binds no other key, so the command line can load it
 * without the providers' secrets.
 */
public record PriceList(@Setting("The model servers.") Map<String, PricedProvider> providers)
    implements ModelPrices {
  public static final String SECTION_KEY = "models";

  /** One entry of {@code models.providers}. */
  public record PricedProvider(@Setting("The models.") List<PricedModel> models) {}

  /** One entry of a provider's {@code models}. */
  public record PricedModel(
      @Setting("The model's name.") String id, @Setting("The prices.") ModelCost cost) {}

  @Override
  public Map<String, ModelCost> getPricesByModel() {
    Map<String, ModelCost> prices = new HashMap<>();
    providers.forEach((name, provider) ->
        provider
            .models()
            .forEach(model -> prices.putIfAbsent(name + "/" + model.id(), model.cost())));
    return prices;
  }

  /** Returns the prices of a loaded configuration. */
  public static ModelPrices of(Config config) {
    return config.pluginSections().values().get(SECTION_KEY) instanceof ModelPrices prices
        ? prices
        : Map::of;
  }
}
