/** Benchmarks of channel latency through a gateway process, and of Markdown rendering. */
@NullMarked
package dev.laneway.benchmarks.channels;

import org.jspecify.annotations.NullMarked;
