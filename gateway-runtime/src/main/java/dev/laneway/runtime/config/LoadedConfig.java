package dev.laneway.runtime.config;

import dev.laneway.config.binding.EffectiveValue;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import java.util.Optional;

/**
 * A valid configuration, with the metadata of its load.
 *
 * @param environment the variables, including those of {@code .env} files and the {@code env}
 *     section
 * @param network the {@code network} section, combined with the proxy variables
 * @param effectiveValues every resolved scalar
 * @param differences the defaults that differ from OpenClaw's, if the file is an OpenClaw file
 */
public record LoadedConfig(
    Config config,
    Environment environment,
    NetworkSettings network,
    List<EffectiveValue> effectiveValues,
    List<ConfigDiagnostic> warnings,
    List<String> differences) {

  /** Returns the source location of {@code key}, or of the first explicitly set key below it. */
  public Optional<SourceLocation> findLocation(String key) {
    return effectiveValues.stream()
        .filter(
            value -> value.key().startsWith(key) && !value.origin().equals(SourceLocation.DEFAULT))
        .map(EffectiveValue::origin)
        .findFirst();
  }

  public ConfigException createException(String key, String message) {
    return new ConfigException(List.of(createDiagnostic(key, message)));
  }

  ConfigDiagnostic createDiagnostic(String key, String message) {
    return new ConfigDiagnostic(findLocation(key).orElse(SourceLocation.DEFAULT), key, message);
  }
}
