package dev.laneway.plugin;

/**
 * The result of one {@code laneway doctor} check.
 *
 * @param fix the remediation for the operator; empty if {@code level} is {@link Level#OK}
 */
public record Finding(Level level, String message, String fix) {
  /** The severity of a finding. */
  public enum Level {
    OK,
    WARNING,
    ERROR
  }

  public static Finding ok(String message) {
    return new Finding(Level.OK, message, "");
  }

  public static Finding warning(String message, String fix) {
    return new Finding(Level.WARNING, message, fix);
  }

  public static Finding error(String message, String fix) {
    return new Finding(Level.ERROR, message, fix);
  }
}
