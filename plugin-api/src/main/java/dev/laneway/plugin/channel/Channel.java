package dev.laneway.plugin.channel;

import dev.laneway.plugin.session.Conversations;
import java.time.Duration;
import java.util.Optional;

/**
 * The connection of one account to a platform.
 *
 * <p>The gateway creates a channel, calls {@link #start} once, and calls {@link #close} on shutdown
 * or when the account's configuration changes. A closed channel is never restarted.
 */
public interface Channel extends AutoCloseable {
  /**
   * Starts receiving, without blocking on the platform. The channel then reconnects indefinitely
   * and reports its status to {@link ChannelContext#health}.
   */
  void start();

  /**
   * Returns true if the platform sends HTTP requests to the gateway. In a cluster, a webhook
   * channel runs on every node and any other channel on one node at a time.
   */
  default boolean receivesByWebhook() {
    return false;
  }

  /**
   * Returns how long the gateway holds a text in case it is the comment on a forward that follows.
   * Only a message with an {@link InboundMessage#album} joins it. A channel needs this if it must
   * acknowledge the comment before the platform delivers the forward.
   */
  default Duration getCommentTimeout() {
    return Duration.ZERO;
  }

  /**
   * Returns the outbound API, which must be usable before {@link #start}. Returns empty if clients
   * read answers from {@link Conversations}, as in web chat.
   */
  Optional<Outlet> outlet();

  /**
   * Downloads an attachment of an admitted message, possibly after a restart.
   *
   * @throws ChannelException with {@link Failure.Rejected} if the file exceeds {@code maxBytes} or
   *     its locator refers to a host outside the platform
   */
  default byte[] download(Attachment.Remote attachment, long maxBytes)
      throws ChannelException, InterruptedException {
    throw new ChannelException(new Failure.Rejected(), "this channel has no attachments");
  }

  /** Returns true if the channel implements {@link #fetchThread}. */
  default boolean hasThreadHistory() {
    return false;
  }

  /**
   * Fetches the thread of {@code message}, which is the first admitted message in a thread of a
   * group chat. The chat's later messages wait for it, so it must use short timeouts.
   *
   * @param limit the maximum number of replies; the latest ones before {@code message} are returned
   */
  default ThreadHistory fetchThread(InboundMessage message, int limit)
      throws ChannelException, InterruptedException {
    return ThreadHistory.EMPTY;
  }

  /** Returns the opener of a thread for each request, if the account answers in threads. */
  default Optional<ThreadOpener> threadOpener() {
    return Optional.empty();
  }

  /** Stops receiving, terminates all threads and connections, and unregisters all routes. */
  @Override
  void close();
}
