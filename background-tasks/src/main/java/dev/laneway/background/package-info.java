/**
 * Cron jobs, heartbeats, subagents and calls between sessions. Each execution is a task whose
 * prompt is an ordinary stored message, so it has the same durability. {@link
 * dev.laneway.background.BackgroundModule} is the entry point.
 *
 * <p>All state is in the store and changes only in the pipeline's transactions. A job therefore
 * fires in the commit that stores its prompt, and a result is queued in the commit that ends its
 * task.
 */
@NullMarked
package dev.laneway.background;

import org.jspecify.annotations.NullMarked;
