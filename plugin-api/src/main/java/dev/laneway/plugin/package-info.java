/**
 * The interfaces that plugins implement and receive. The entry point is {@link
 * dev.laneway.plugin.spi.Plugin}.
 */
@NullMarked
package dev.laneway.plugin;

import org.jspecify.annotations.NullMarked;
