package dev.laneway.plugin.spi;

import static java.util.Objects.requireNonNull;

/**
 * The chat and sender of a message.
 *
 * @param senderId {@code <channel>:<id>}; empty for the edit of a message that is not stored
 */
public record MessageOrigin(String channel, String account, String chat, String senderId) {
  public MessageOrigin {
    requireNonNull(channel, "channel must not be null");
    requireNonNull(account, "account must not be null");
    requireNonNull(chat, "chat must not be null");
    requireNonNull(senderId, "senderId must not be null");
  }
}
