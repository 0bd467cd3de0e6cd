/** The iMessage channel: {@code imsg rpc} as a child process, on a Mac that is signed in. */
@NullMarked
package dev.laneway.imessage;

import org.jspecify.annotations.NullMarked;
