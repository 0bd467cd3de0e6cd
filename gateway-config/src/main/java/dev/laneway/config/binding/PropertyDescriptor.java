package dev.laneway.config.binding;

import dev.laneway.plugin.config.Setting;
import java.util.Set;

/** The metadata of one key of a section, as declared by {@link Setting}. */
public record PropertyDescriptor(
    String name,
    ConfigType type,
    String description,
    String defaultValue,
    String environmentVariable,
    Set<Flag> flags) {
  public enum Flag {
    NULLABLE,
    INLINE,
    SHORTHAND,
    GUARD
  }

  public static PropertyDescriptor of(
      String name, ConfigType type, String description, Flag... flags) {
    return new PropertyDescriptor(name, type, description, "", "", Set.of(flags));
  }

  /** Returns true if the key or its environment variable must be set. */
  public boolean isRequired() {
    return type instanceof ConfigType.ScalarType
        && defaultValue.isEmpty()
        && !hasFlag(Flag.NULLABLE);
  }

  public boolean hasFlag(Flag flag) {
    return flags.contains(flag);
  }

  public PropertyDescriptor withDescription(String text) {
    return new PropertyDescriptor(name, type, text, defaultValue, environmentVariable, flags);
  }
}
