/** Starts and tracks background tasks, and routes their results. */
@NullMarked
package dev.laneway.background.task;

import org.jspecify.annotations.NullMarked;
