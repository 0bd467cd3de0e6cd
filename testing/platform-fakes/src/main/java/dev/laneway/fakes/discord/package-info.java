/**
 * A fake of Discord's REST API and gateway, version 10. The entry point is {@link
 * dev.laneway.fakes.discord.FakeDiscord}.
 */
@NullMarked
package dev.laneway.fakes.discord;

import org.jspecify.annotations.NullMarked;
