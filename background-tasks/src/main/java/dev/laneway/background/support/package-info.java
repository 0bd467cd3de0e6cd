/** Timers and rejectable requests on the pipeline's transaction loop. */
@NullMarked
package dev.laneway.background.support;

import org.jspecify.annotations.NullMarked;
