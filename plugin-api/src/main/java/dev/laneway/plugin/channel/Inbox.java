package dev.laneway.plugin.channel;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Accepts a channel's inbound events. Calls never block and are applied in call order.
 *
 * <p>Each future completes when the call's effect is durable. Acknowledge the event to the platform
 * only then, and repeat the call if the future fails. Futures complete on a gateway thread, so
 * their callbacks must not block.
 *
 * <p>A call that failed transiently may still take effect: the chat's next call applies it first,
 * so order does not depend on when it is repeated. For a {@link Conversation.Named} session, whose
 * client need not retry, the chat's queued calls fail together instead.
 *
 * <p>A future fails with a {@link ChannelException} of {@link Failure.Rejected} if the event itself
 * caused the failure. Such an event may be skipped. Any other failure, such as a storage outage or
 * a full backlog, is transient.
 */
public interface Inbox {
  /**
   * Submits {@code message}. It is ignored as a redelivery if its chat and id are already stored.
   */
  CompletableFuture<Receipt> receive(InboundMessage message);

  /**
   * Replaces the text of a pending message, or of a group chat message that is kept as context.
   * Completes with false if the message is not pending.
   */
  CompletableFuture<Boolean> edit(String chat, String messageId, String text);

  /**
   * Cancels a pending message that was deleted on the platform, or removes it from its group chat's
   * context. Completes with false if the message is not pending.
   */
  CompletableFuture<Boolean> delete(String chat, String messageId);

  /**
   * Migrates a group chat's session, settings and unsent replies from {@code oldChat} to {@code
   * newChat}.
   */
  CompletableFuture<Void> chatMoved(String oldChat, String newChat);

  /** Records that the platform accepted {@code sentMessageId} but later failed to deliver it. */
  CompletableFuture<Void> deliveryFailed(String sentMessageId, String reason);

  /**
   * Returns false if the current access rules reject every message of a group chat, so that its
   * history need not be fetched.
   *
   * @param path the chat's {@link Conversation.Room#path}
   */
  default boolean isGroupAllowed(List<String> path) {
    return true;
  }
}
