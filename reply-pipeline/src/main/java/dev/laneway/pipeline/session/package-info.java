/** Loaded sessions, and the state transitions of their messages. */
@NullMarked
package dev.laneway.pipeline.session;

import org.jspecify.annotations.NullMarked;
