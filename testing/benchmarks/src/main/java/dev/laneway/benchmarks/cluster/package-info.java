/** Several gateway processes on one PostgreSQL. */
@NullMarked
package dev.laneway.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
