/** The single writer: every state change is a task on one loop, committed in batches. */
@NullMarked
package dev.laneway.pipeline.loop;

import org.jspecify.annotations.NullMarked;
