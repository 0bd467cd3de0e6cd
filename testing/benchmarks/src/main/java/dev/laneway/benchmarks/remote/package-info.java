/** Benchmarks of the A2A and AG-UI runtimes. */
@NullMarked
package dev.laneway.benchmarks.remote;

import org.jspecify.annotations.NullMarked;
