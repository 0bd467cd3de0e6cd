package dev.laneway.plugin.channel;

import dev.laneway.plugin.session.MessageStatus;

/**
 * The result of {@link Inbox#receive}. Every variant permits acknowledging the message to the
 * platform.
 */
public sealed interface Receipt {
  /** The message is stored and will reach exactly one outcome. */
  record Recorded(MessageStatus status) implements Receipt {}

  /**
   * The message is stored as a forwarded request to the node that owns its session, which will
   * assign its number.
   */
  record Forwarded() implements Receipt {}

  /** The message was already stored. */
  record Duplicate(MessageStatus status) implements Receipt {}

  /**
   * Admission rejected the message. The {@code reason} is logged. The text is discarded, unless it
   * is kept as a group chat's context.
   */
  record TurnedAway(String reason) implements Receipt {}
}
