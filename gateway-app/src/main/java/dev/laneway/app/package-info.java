/** The entry points of the {@code laneway} command and of AOT cache training. */
@NullMarked
package dev.laneway.app;

import org.jspecify.annotations.NullMarked;
