/** Typed configuration: a plugin declares a record, which the gateway binds and validates. */
@NullMarked
package dev.laneway.plugin.config;

import org.jspecify.annotations.NullMarked;
