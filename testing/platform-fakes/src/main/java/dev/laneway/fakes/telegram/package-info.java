/** A strict fake of Telegram's Bot API. */
@NullMarked
package dev.laneway.fakes.telegram;

import org.jspecify.annotations.NullMarked;
