/**
 * The in-process agent runtime. The entry point is {@link
 * dev.laneway.embedded.EmbeddedRuntimeFactory}.
 */
@NullMarked
package dev.laneway.embedded;

import org.jspecify.annotations.NullMarked;
