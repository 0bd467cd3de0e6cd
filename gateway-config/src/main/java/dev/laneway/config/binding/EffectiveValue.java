package dev.laneway.config.binding;

import dev.laneway.config.source.SourceLocation;

/**
 * A resolved value, formatted with secrets masked, and its source location. The components are the
 * JSON fields of {@code config show}.
 */
public record EffectiveValue(String key, String value, SourceLocation origin) {}
