package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.api.Transaction;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One inbox call and the future of its current caller. {@link ChatSequencer} guards its state. */
final class InboxCall<T> {
  private static final Logger log = LoggerFactory.getLogger(InboxCall.class);

  /** More than one, because a rollback reloads the in-memory state that may be the cause. */
  private static final int MAX_ATTEMPTS = 3;

  enum State {
    READY,
    SUSPENDED,
    APPLIED,
    REMOVED
  }

  /**
   * Identifies a call.
   *
   * @param event equal for a call and its repetition
   * @param retained true if the caller must repeat the call after a transient failure
   * @param sizeBytes the estimated heap size of its arguments
   */
  record Descriptor(String chat, Object event, boolean retained, long sizeBytes) {}

  final Descriptor descriptor;
  final Consumer<Transaction> prefetch;
  Object queueKey;
  State state = State.READY;
  CompletableFuture<T> future = new CompletableFuture<>();
  InboxTask<T> task;
  private final Function<Throwable, InboxTask<T>> createPoisonTask;
  private int failureCount;

  /**
   * Creates a call.
   *
   * @param createPoisonTask creates the task that records the failure, if {@code task} always
   *     throws
   */
  InboxCall(
      Descriptor descriptor,
      Consumer<Transaction> prefetch,
      InboxTask<T> task,
      Function<Throwable, InboxTask<T>> createPoisonTask) {
    this.descriptor = descriptor;
    this.prefetch = prefetch;
    this.queueKey = descriptor.event();
    this.task = task;
    this.createPoisonTask = createPoisonTask;
  }

  /** Counts a failure that this call caused. Returns false if even recording it has failed. */
  boolean recordFailure(Throwable cause) {
    if (++failureCount == MAX_ATTEMPTS) {
      log.error(
          "Skipping an inbound event of chat {} after {} failed attempts",
          descriptor.chat(),
          failureCount,
          cause);
      task = createPoisonTask.apply(cause);
    }
    return failureCount <= MAX_ATTEMPTS;
  }
}
