package dev.laneway.store.model;

import org.jspecify.annotations.Nullable;

/** A setting's value and its source. */
public record ResolvedValue<T>(T value, SettingSource source) {
  /**
   * Returns {@code override} attributed to {@code overrideSource}, or this value if {@code
   * override} is null.
   */
  ResolvedValue<T> withOverride(@Nullable T override, SettingSource overrideSource) {
    return override == null ? this : new ResolvedValue<>(override, overrideSource);
  }
}
