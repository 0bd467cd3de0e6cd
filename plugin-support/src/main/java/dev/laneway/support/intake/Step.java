package dev.laneway.support.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Inbox;
import java.util.concurrent.CompletableFuture;

/**
 * A task that makes one {@link Inbox} call. It may block on platform lookups and may be retried.
 */
@FunctionalInterface
public interface Step {
  /** A no-op, for an ignored event that must still advance a cursor. */
  Step NOTHING = () -> completedFuture(true);

  /** Makes the inbox call and returns its future. */
  CompletableFuture<?> start() throws ChannelException, InterruptedException;
}
