package dev.laneway.queue;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The {@link Turn} that a {@link CommandQueue} passes to its handler for one run. */
final class HandlerTurn<P, R> implements Turn<P, R> {
  final Run<MessageFuture<P, R>> run;

  /**
   * The thread to interrupt on abort; null until the handler starts. Guarded by the queue's lock.
   */
  @Nullable Thread thread;

  /** Completes when the run has reacquired its permits. Guarded by the queue's lock. */
  @Nullable CompletableFuture<Boolean> rejoined;

  /** The turn that the same thread runs next. Guarded by the queue's lock. */
  @Nullable HandlerTurn<P, R> successor;

  private final CommandQueue<P, R> queue;

  HandlerTurn(CommandQueue<P, R> queue, Run<MessageFuture<P, R>> run) {
    this.queue = queue;
    this.run = run;
  }

  /** Returns and clears {@link #successor}, so that finished turns do not form a retained chain. */
  Optional<HandlerTurn<P, R>> takeSuccessor() {
    Optional<HandlerTurn<P, R>> result = Optional.ofNullable(successor);
    successor = null;
    return result;
  }

  @Override
  public String session() {
    return run.session();
  }

  @Override
  public List<P> messages() {
    return toPayloads(run.initialBatch.messages());
  }

  @Override
  public List<P> overflow() {
    return toPayloads(run.initialBatch.folded());
  }

  @Override
  public List<P> takeSteers() {
    progress();
    return toPayloads(queue.consumeSteers(run).all());
  }

  @Override
  public void progress() {
    run.progress(false);
  }

  @Override
  public MessageOutcome<R> call(String session, P message) throws InterruptedException {
    try {
      MessageOutcome<R> outcome = queue.submitAndSuspend(run, session, message).get();
      queue.rejoinRun(this).get();
      return outcome;
    } catch (ExecutionException e) {
      throw new IllegalStateException("the future for session " + session + " failed", e);
    }
  }

  private List<P> toPayloads(List<Message<MessageFuture<P, R>>> messages) {
    return messages.stream().map(message -> message.payload().payload).toList();
  }
}
