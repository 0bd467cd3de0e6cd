package dev.laneway.plugin.agent;

import java.util.Map;

/**
 * Implemented by the record of the {@code models} section, which supplies the prices of usage
 * reports.
 */
@FunctionalInterface
public interface ModelPrices {
  /** Returns the prices by model, as {@code provider/name}. */
  Map<String, ModelCost> getPricesByModel();
}
