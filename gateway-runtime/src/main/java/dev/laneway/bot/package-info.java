/**
 * Embeds the gateway in a Java program. The entry point is {@link dev.laneway.bot.Laneway#builder}.
 */
@NullMarked
package dev.laneway.bot;

import org.jspecify.annotations.NullMarked;
