package dev.laneway.config.source;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Thrown for an invalid configuration. The message has one line for each diagnostic. */
public final class ConfigException extends RuntimeException {
  private final transient List<ConfigDiagnostic> diagnostics;

  public ConfigException(List<ConfigDiagnostic> diagnostics) {
    super(diagnostics.stream().map(ConfigDiagnostic::toString).collect(joining("\n")));
    this.diagnostics = List.copyOf(diagnostics);
  }

  public ConfigException(SourceLocation location, String key, String message) {
    this(List.of(new ConfigDiagnostic(location, key, message)));
  }

  public List<ConfigDiagnostic> getDiagnostics() {
    return diagnostics;
  }
}
