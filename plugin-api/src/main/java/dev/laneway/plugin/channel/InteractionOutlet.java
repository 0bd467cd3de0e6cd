package dev.laneway.plugin.channel;

import java.util.List;

/**
 * The private reply path that a platform supplies with a slash command. The gateway uses it for the
 * reply to a command, and for an agent's answer that the chat itself rejects. Calls follow the
 * contract of {@link Outlet}.
 */
public interface InteractionOutlet {
  /**
   * Returns true if the inbound {@code messageId} has a private reply path. Performs no I/O. The
   * default accepts the ids of {@link InteractionIds}.
   */
  default boolean isInteraction(String messageId) {
    return InteractionIds.findSenderId(messageId).isPresent();
  }

  /**
   * Shows {@code chunk} only to the sender of {@code interactionId}, possibly after a restart. The
   * message cannot be edited or deleted afterwards.
   *
   * @param buttons empty unless the channel has a {@link ButtonOutlet}
   */
  void sendPrivateReply(String interactionId, Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException;
}
