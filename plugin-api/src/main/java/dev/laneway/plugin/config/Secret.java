package dev.laneway.plugin.config;

/**
 * A credential. {@link #toString} masks it, and the gateway redacts its value from logs and errors.
 */
public record Secret(String value) {
  @Override
  public String toString() {
    return "***";
  }
}
