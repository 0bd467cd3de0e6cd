/** Creates the configured agents' runtimes and tools, and closes them when no run uses them. */
@NullMarked
package dev.laneway.runtime.agent;

import org.jspecify.annotations.NullMarked;
