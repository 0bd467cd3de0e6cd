/** Benchmarks of the external agent adapters. */
@NullMarked
package dev.laneway.benchmarks.external;

import org.jspecify.annotations.NullMarked;
