package dev.laneway.plugin.text;

import java.util.Locale;

/** The external names of enum constants, which are lower case with hyphens. */
public final class EnumNames {
  private EnumNames() {}

  public static String format(Enum<?> constant) {
    return normalize(constant.name());
  }

  /** Converts {@code text} to the form that {@link #format} returns. */
  public static String normalize(String text) {
    return text.toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
