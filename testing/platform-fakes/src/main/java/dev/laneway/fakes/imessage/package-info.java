/** A fake of the {@code imsg rpc} process. */
@NullMarked
package dev.laneway.fakes.imessage;

import org.jspecify.annotations.NullMarked;
