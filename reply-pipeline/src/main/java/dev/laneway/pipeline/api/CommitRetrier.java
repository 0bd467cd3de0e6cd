package dev.laneway.pipeline.api;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Runs tasks again after a rollback, until they commit. Only the writer thread can use it.
 *
 * <p>Retries run in isolated transactions, so a task that always fails rolls back no unrelated
 * work. A failed batch moves to the back of the queue and the batch size drops to 1, so such a task
 * does not block the other retries either, and a store outage costs one transaction per delay.
 */
public final class CommitRetrier {
  private static final int MAX_BATCH_SIZE = 200;

  private final TransactionLoop loop;
  private final long retryDelayMillis;
  private final Queue<Consumer<Transaction>> pendingTasks = new ArrayDeque<>();
  private int batchSize = MAX_BATCH_SIZE;
  private boolean scheduled;

  public CommitRetrier(TransactionLoop loop, Duration retryDelay) {
    this.loop = loop;
    this.retryDelayMillis = retryDelay.toMillis();
  }

  /** Runs {@code task} in {@code transaction}, and retries it if that is rolled back. */
  public void runUntilCommitted(Transaction transaction, Consumer<Transaction> task) {
    transaction.onRollback(_ -> submitDelayed(task));
    task.accept(transaction);
  }

  /** Runs {@code task} as soon as possible, behind the pending retries. */
  public void submit(Consumer<Transaction> task) {
    loop.checkInLoop();
    pendingTasks.add(task);
    if (!scheduled) {
      scheduleNextBatch();
    }
  }

  /** Like {@link #submit}, but an idle retrier first waits for the retry delay. */
  public void submitDelayed(Consumer<Transaction> task) {
    loop.checkInLoop();
    pendingTasks.add(task);
    if (!scheduled) {
      scheduleRetry();
    }
  }

  private void runBatch(Transaction transaction) {
    List<Consumer<Transaction>> batch = new ArrayList<>();
    while (batch.size() < batchSize && !pendingTasks.isEmpty()) {
      batch.add(pendingTasks.remove());
    }
    transaction.onRollback(_ -> {
      pendingTasks.addAll(batch);
      batchSize = 1;
      scheduleRetry();
    });
    transaction.afterCommit(() -> {
      batchSize = Math.min(2 * batchSize, MAX_BATCH_SIZE);
      scheduleNextBatch();
    });
    batch.forEach(task -> task.accept(transaction));
  }

  private void scheduleNextBatch() {
    scheduled = !pendingTasks.isEmpty();
    if (scheduled) {
      loop.postIsolated(this::runBatch);
    }
  }

  private void scheduleRetry() {
    scheduled = true;
    loop.timers().schedule(retryDelayMillis, this::scheduleNextBatch);
  }
}
