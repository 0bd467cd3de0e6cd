/** Finds, validates and isolates plugins. */
@NullMarked
package dev.laneway.runtime.plugin;

import org.jspecify.annotations.NullMarked;
