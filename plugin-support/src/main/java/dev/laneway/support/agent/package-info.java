/**
 * Code that agent runtimes share: event streams, and the input of an agent that keeps its own
 * history.
 */
@NullMarked
package dev.laneway.support.agent;

import org.jspecify.annotations.NullMarked;
