/** The context of a group chat: its unaddressed messages and the earlier part of a thread. */
@NullMarked
package dev.laneway.pipeline.context;

import org.jspecify.annotations.NullMarked;
