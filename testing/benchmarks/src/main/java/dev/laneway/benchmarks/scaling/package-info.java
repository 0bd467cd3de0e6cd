/** Checks that the cost of each feature is linear in its input. */
@NullMarked
package dev.laneway.benchmarks.scaling;

import org.jspecify.annotations.NullMarked;
