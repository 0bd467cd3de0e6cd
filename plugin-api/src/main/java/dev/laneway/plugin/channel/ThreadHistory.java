package dev.laneway.plugin.channel;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a thread contained before a message, as returned by {@link Channel#fetchThread}.
 *
 * @param title the thread's name, with the thread's creator as its sender
 * @param root the message on which the thread was opened
 * @param replies the other messages, oldest first
 */
public record ThreadHistory(
    Optional<InboundMessage.Quote> title, Optional<Post> root, List<Post> replies) {
  public static final ThreadHistory EMPTY =
      new ThreadHistory(Optional.empty(), Optional.empty(), List.of());

  public ThreadHistory {
    replies = List.copyOf(replies);
  }

  /** An earlier message, with the id and time that its {@link InboundMessage} would have. */
  public record Post(String id, @Nullable Instant sentAt, InboundMessage.Quote content) {}
}
