/** Starts, scripts and terminates the child processes of tests. */
@NullMarked
package dev.laneway.fakes.process;

import org.jspecify.annotations.NullMarked;
