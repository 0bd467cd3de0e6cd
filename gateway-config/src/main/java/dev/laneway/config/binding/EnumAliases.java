package dev.laneway.config.binding;

import java.util.Optional;

/** Resolves alternative spellings of enum constants. */
@FunctionalInterface
public interface EnumAliases {
  /** Returns the constant of {@code enumType} that {@code alias} denotes, if there is one. */
  Optional<?> resolve(Class<?> enumType, String alias);
}
