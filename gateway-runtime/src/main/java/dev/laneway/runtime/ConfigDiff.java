package dev.laneway.runtime;

import static java.util.stream.Collectors.joining;

import dev.laneway.runtime.config.LoadedConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Summarizes the difference between two configurations for the log, without their values. */
final class ConfigDiff {
  private static final int MAX_LISTED_KEYS = 20;

  private ConfigDiff() {}

  static String describeChanges(LoadedConfig previous, LoadedConfig next) {
    Map<String, String> previousValues = indexValues(previous);
    Map<String, String> nextValues = indexValues(next);
    String changedKeys =
        Stream.concat(nextValues.keySet().stream(), previousValues.keySet().stream())
            .filter(key -> !Objects.equals(previousValues.get(key), nextValues.get(key)))
            .distinct()
            .limit(MAX_LISTED_KEYS)
            .collect(joining(", "));
    if (!changedKeys.isEmpty()) {
      return changedKeys;
    }
    return previous.config().equals(next.config()) ? "no setting" : "a secret or an empty section";
  }

  private static Map<String, String> indexValues(LoadedConfig loaded) {
    var valuesByKey = new LinkedHashMap<String, String>();
    loaded.effectiveValues().forEach(value -> valuesByKey.put(value.key(), value.value()));
    return valuesByKey;
  }
}
