package dev.laneway.plugin.config;

import static java.util.Objects.requireNonNull;

/**
 * A top-level section of the configuration that a plugin owns.
 *
 * @param type the record that the section is bound to; see {@link Setting}
 */
public record ConfigSection<C extends Record>(String key, String description, Class<C> type) {
  public ConfigSection {
    if (!key.matches("[a-z][A-Za-z0-9]*")) {
      throw new IllegalArgumentException(
          "key must be a lower camel case name, not \"" + key + "\"");
    }
    requireNonNull(description, "description must not be null");
    requireNonNull(type, "type must not be null");
  }
}
