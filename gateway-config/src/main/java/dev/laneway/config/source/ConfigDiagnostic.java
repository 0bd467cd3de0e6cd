package dev.laneway.config.source;

/**
 * A configuration error or warning. The components are JSON fields of {@code config check}.
 *
 * @param key the dotted path; empty if the diagnostic applies to the whole file
 */
public record ConfigDiagnostic(SourceLocation origin, String key, String message) {
  @Override
  public String toString() {
    return origin + ": " + (key.isEmpty() ? "" : key + ": ") + message;
  }
}
