package dev.laneway.runtime;

import dev.laneway.runtime.config.LoggingConfig;

/**
 * Applies the {@code logging} section to the application's SLF4J backend, at start-up and on each
 * reload.
 */
@FunctionalInterface
public interface LoggingConfigurer {
  void configure(LoggingConfig config);
}
