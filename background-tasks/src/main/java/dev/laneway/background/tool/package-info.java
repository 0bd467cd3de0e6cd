/** The agent tools that start background work. */
@NullMarked
package dev.laneway.background.tool;

import org.jspecify.annotations.NullMarked;
