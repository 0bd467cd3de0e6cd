/** The Signal channel: a client of signal-cli's HTTP daemon, which the operator runs. */
@NullMarked
package dev.laneway.signal;

import org.jspecify.annotations.NullMarked;
