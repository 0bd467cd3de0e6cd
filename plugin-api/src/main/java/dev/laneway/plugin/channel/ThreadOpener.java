package dev.laneway.plugin.channel;

import java.util.Optional;

/**
 * Opens a thread for each top-level request in a group chat. The answer goes to that thread, whose
 * session takes over the chat's unread context and its model and queue settings.
 */
@FunctionalInterface
public interface ThreadOpener {
  /**
   * A thread under a request.
   *
   * @param id the {@link Address#thread} within the request's chat
   * @param branch the {@link Conversation.Room#branch} of the thread's later messages
   */
  record OpenedThread(String id, String branch) {}

  /**
   * Opens the thread of {@code request}, which passed the access rules and is not a command. A
   * repeated call must return the same thread. The chat's later messages wait for the result.
   *
   * @return empty to answer in the chat itself, as the gateway also does after an exception
   */
  Optional<OpenedThread> openThread(InboundMessage request)
      throws ChannelException, InterruptedException;
}
