/** Benchmarks of operator commands on a large store. */
@NullMarked
package dev.laneway.benchmarks.commands;

import org.jspecify.annotations.NullMarked;
