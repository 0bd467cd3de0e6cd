/** Measures attachment processing. */
@NullMarked
package dev.laneway.benchmarks.media;

import org.jspecify.annotations.NullMarked;
