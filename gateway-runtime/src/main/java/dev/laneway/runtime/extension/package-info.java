/**
 * Configures the plugins' extensions, and adapts them to the pipeline so that their faults stay
 * local.
 */
@NullMarked
package dev.laneway.runtime.extension;

import org.jspecify.annotations.NullMarked;
