package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The destination of a reply, in platform ids. The gateway passes it back unchanged.
 *
 * @param chat the scope of the platform's rate limits and message ids
 * @param thread the topic or thread within {@code chat}, or null
 */
public record Address(String chat, @Nullable String thread) {
  public static Address of(String chat) {
    return new Address(chat, null);
  }
}
