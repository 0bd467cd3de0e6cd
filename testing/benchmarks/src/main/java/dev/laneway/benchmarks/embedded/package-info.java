/** Benchmarks of the embedded agent with the real pipeline and store. */
@NullMarked
package dev.laneway.benchmarks.embedded;

import org.jspecify.annotations.NullMarked;
