package dev.laneway.runtime.config;

import dev.laneway.plugin.config.Setting;

/** The {@code logging} section. */
public record LoggingConfig(
    @Setting(value = "The minimum log level; `--verbose` means debug.", byDefault = "info")
        Level level,
    @Setting(
            value = "Plain text, or one JSON object per line.",
            byDefault = "text",
            env = "LANEWAY_LOG_FORMAT")
        Format format) {
  /** The minimum severity that is logged. */
  public enum Level {
    ERROR,
    WARN,
    INFO,
    DEBUG
  }

  /** The output format of a log event. */
  public enum Format {
    TEXT,
    JSON
  }
}
