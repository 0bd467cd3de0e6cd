package dev.laneway.plugin.channel;

import java.time.Duration;

/** The classification of a failed platform call, which determines how the gateway recovers. */
public sealed interface Failure {
  /**
   * Nothing was sent. The gateway suspends calls for {@code retryAfter}: to all chats if {@code
   * wholeAccount} is true, otherwise to this chat.
   */
  record RateLimited(Duration retryAfter, boolean wholeAccount) implements Failure {}

  /** Nothing was sent and a retry may succeed, as after a connection failure or a revoked token. */
  record Unavailable() implements Failure {}

  /** The request was sent and may have been executed, as after a read timeout or HTTP 5xx. */
  record Uncertain() implements Failure {}

  /** The platform rejected the markup. The gateway resends the chunk as plain text. */
  record BadFormat() implements Failure {}

  /** The message to edit no longer exists. */
  record MessageGone() implements Failure {}

  /** The chat migrated to the id {@code newChat}. */
  record ChatMoved(String newChat) implements Failure {}

  /** A permanent error, such as a blocked bot, a deleted thread or a missing permission. */
  record Rejected() implements Failure {}
}
