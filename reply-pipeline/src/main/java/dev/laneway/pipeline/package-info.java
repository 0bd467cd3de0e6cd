/**
 * The reply pipeline. A message passes through the packages in this order:
 *
 * <pre>
 * intake → admit → command → assemble → queue → run → delivery
 * </pre>
 *
 * <p>Other modules use only {@link dev.laneway.pipeline.api}.
 */
@NullMarked
package dev.laneway.pipeline;

import org.jspecify.annotations.NullMarked;
