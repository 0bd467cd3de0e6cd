/** OpenTelemetry traces. No class of this package is loaded unless they are enabled. */
@NullMarked
package dev.laneway.runtime.tracing;

import org.jspecify.annotations.NullMarked;
