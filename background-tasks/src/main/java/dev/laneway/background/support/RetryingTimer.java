package dev.laneway.background.support;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.queue.Timers;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a task in a transaction at the earliest requested deadline, and retries it after a rollback.
 */
public final class RetryingTimer {
  /** The monotonic clock stops while the host is suspended, so long delays are split. */
  private static final long MAX_DELAY_MILLIS = 60_000;

  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  private final TransactionLoop loop;
  private final CommitRetrier retrier;
  private final Consumer<Transaction> task;
  private Timers.@Nullable Timer timer;
  private long deadline;

  /** While this is true only the retrier runs the task, in isolated transactions. */
  private boolean retryPending;

  /** Creates a timer. {@code task} can run early, and must then schedule the timer again. */
  public RetryingTimer(TransactionLoop loop, Consumer<Transaction> task) {
    this.loop = loop;
    this.retrier = new CommitRetrier(loop, RETRY_DELAY);
    this.task = task;
  }

  /** Schedules the task after {@code delayMillis}, unless it is scheduled earlier. */
  public void scheduleWithin(long delayMillis) {
    loop.checkInLoop();
    long clampedDelay = Math.clamp(delayMillis, 0, MAX_DELAY_MILLIS);
    long requestedDeadline = loop.timers().now() + clampedDelay;
    if (timer != null) {
      if (deadline <= requestedDeadline) {
        return;
      }
      timer.cancel();
    }
    deadline = requestedDeadline;
    timer = loop.timers().schedule(clampedDelay, this::onDeadline);
  }

  private void onDeadline() {
    timer = null;
    if (!retryPending) {
      retrier.runUntilCommitted(loop.currentTransaction(), this::runTask);
    }
  }

  private void runTask(Transaction transaction) {
    retryPending = false;
    transaction.onRollback(_ -> retryPending = true);
    task.accept(transaction);
  }
}
