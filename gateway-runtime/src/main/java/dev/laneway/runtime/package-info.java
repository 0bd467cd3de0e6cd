/** The running gateway: its object graph, lifecycle and configuration reload. */
@NullMarked
package dev.laneway.runtime;

import org.jspecify.annotations.NullMarked;
