/** Throughput and memory benchmarks of the queue library. */
@NullMarked
package dev.laneway.benchmarks.queue;

import org.jspecify.annotations.NullMarked;
