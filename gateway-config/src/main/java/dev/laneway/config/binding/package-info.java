/**
 * Binds parsed nodes to records. A {@link dev.laneway.config.binding.ConfigType}, derived from
 * annotated records, drives binding, error messages, {@code config show} and the JSON Schema.
 */
@NullMarked
package dev.laneway.config.binding;

import org.jspecify.annotations.NullMarked;
