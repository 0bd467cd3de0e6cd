/** Connects the dispatcher to the store: it records what the dispatcher decides. */
@NullMarked
package dev.laneway.pipeline.queue;

import org.jspecify.annotations.NullMarked;
