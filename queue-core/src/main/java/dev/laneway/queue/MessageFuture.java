package dev.laneway.queue;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;

/** A message submitted to a {@link CommandQueue}, and the future of its outcome. */
final class MessageFuture<P, R> extends CompletableFuture<MessageOutcome<R>> {
  final P payload;
  final String session;
  final Object fairnessKey;
  private final CommandQueue<P, R> queue;

  MessageFuture(CommandQueue<P, R> queue, String session, P payload, Object fairnessKey) {
    this.queue = queue;
    this.session = requireNonNull(session, "session");
    this.payload = requireNonNull(payload, "message");
    this.fairnessKey = requireNonNull(fairnessKey, "fairnessKey");
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    queue.cancelMessage(this, mayInterruptIfRunning);
    return isCancelled();
  }
}
