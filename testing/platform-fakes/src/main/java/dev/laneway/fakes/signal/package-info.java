/** A fake of the signal-cli HTTP daemon. */
@NullMarked
package dev.laneway.fakes.signal;

import org.jspecify.annotations.NullMarked;
