/**
 * Child processes. {@link dev.laneway.support.process.ChildProcess} manages the lifecycle, and
 * {@link dev.laneway.support.process.JsonProcess} adds newline-delimited JSON messaging.
 */
@NullMarked
package dev.laneway.support.process;

import org.jspecify.annotations.NullMarked;
