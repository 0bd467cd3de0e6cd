/**
 * A command queue for agent runs, with one run per session, concurrency-limited lanes across
 * sessions, and a {@link dev.laneway.queue.Mode} for messages that arrive during a run.
 *
 * <p>Start with {@link dev.laneway.queue.CommandQueue}, which adds threads and futures to the
 * deterministic {@link dev.laneway.queue.Dispatcher}.
 */
@NullMarked
package dev.laneway.queue;

import org.jspecify.annotations.NullMarked;
