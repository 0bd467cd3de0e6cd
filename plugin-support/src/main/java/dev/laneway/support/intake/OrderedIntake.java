package dev.laneway.support.intake;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks in FIFO order within each stream, such as a chat. A task is retried until its event is
 * stored, so no event overtakes a failed write. Streams run concurrently, and an idle stream holds
 * no thread.
 */
public final class OrderedIntake implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(OrderedIntake.class);
  private static final Backoff RETRY_BACKOFF =
      new Backoff(Duration.ofMillis(100), Duration.ofSeconds(30));
  private static final int MAX_PENDING_TASKS = 10_000;

  /** Exceeds the number of events in one webhook request. */
  private static final int MIN_REMAINING_CAPACITY = 2_000;

  private record PendingTask(Step inboxTask, CompletableFuture<Boolean> stored) {}

  private final Time time;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
  private final Semaphore capacityPermits = new Semaphore(MAX_PENDING_TASKS);

  /** Contains a stream while its thread is running. Guarded by {@code this}. */
  private final Map<String, Queue<PendingTask>> queuesByStream = new HashMap<>();

  public OrderedIntake(Time time) {
    this.time = time;
  }

  /**
   * Enqueues {@code inboxTask}. Blocks while 10,000 tasks are pending, to apply backpressure to the
   * platform.
   *
   * @return a future that completes with true when the event is stored or false after a permanent
   *     error, and is cancelled by {@link #close}
   */
  public CompletableFuture<Boolean> submit(String stream, Step inboxTask) {
    var pendingTask = new PendingTask(inboxTask, new CompletableFuture<>());
    capacityPermits.acquireUninterruptibly();
    pendingTask.stored().whenComplete((_, _) -> capacityPermits.release());
    synchronized (this) {
      if (executor.isShutdown()) {
        pendingTask.stored().cancel(false);
      } else if (queuesByStream.containsKey(stream)) {
        queuesByStream.get(stream).add(pendingTask);
      } else {
        var queue = new ArrayDeque<>(List.of(pendingTask));
        queuesByStream.put(stream, queue);
        executor.execute(() -> drainQueue(stream, queue));
      }
    }
    return pendingTask.stored();
  }

  /**
   * Returns true if {@link #submit} is close to blocking. A route must then respond with 503
   * instead.
   */
  public boolean isNearlyFull() {
    return capacityPermits.availablePermits() < MIN_REMAINING_CAPACITY;
  }

  private void drainQueue(String stream, Queue<PendingTask> queue) {
    for (var next = pollTask(stream, queue); next != null; next = pollTask(stream, queue)) {
      try {
        next.stored().complete(runWithRetry(stream, next.inboxTask()));
      } catch (InterruptedException e) {
        next.stored().cancel(false);
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized @Nullable PendingTask pollTask(String stream, Queue<PendingTask> queue) {
    if (executor.isShutdown()) {
      queue.forEach(pendingTask -> pendingTask.stored().cancel(false));
      queue.clear();
    }
    if (queue.isEmpty()) {
      queuesByStream.remove(stream);
    }
    return queue.poll();
  }

  /**
   * Retries {@code inboxTask} on the calling thread. Returns true on success and false after a
   * permanent error.
   */
  boolean runWithRetry(String stream, Step inboxTask) throws InterruptedException {

    for (int failureCount = 1; ; failureCount++) {
      try {
        inboxTask.start().get();
        return true;
      } catch (ExecutionException | CancellationException e) {
        if (isRejection(e.getCause())) {
          log.error("Skipped an event of stream {} that the inbox rejected", stream, e.getCause());
          return false;
        }
        log.warn("Cannot store an event of stream {}; retrying: {}", stream, e.toString());
        time.sleep(RETRY_BACKOFF.delay(failureCount));
      } catch (ChannelException e) {
        if (isRejection(e)) {
          log.warn("Skipped an event of stream {}: {}", stream, e.getMessage());
          return false;
        }
        log.warn("Cannot read an event of stream {}; retrying: {}", stream, e.getMessage());
        time.sleep(getRetryDelay(e, failureCount));
      } catch (RuntimeException | LinkageError | StackOverflowError e) {
        log.error("Skipped a malformed event of stream {}", stream, e);
        return false;
      }
    }
  }

  private static boolean isRejection(@Nullable Throwable error) {
    return error instanceof ChannelException e && e.failure() instanceof Failure.Rejected;
  }

  static Duration getRetryDelay(ChannelException e, int failureCount) {
    return e.failure() instanceof Failure.RateLimited rateLimit
        ? rateLimit.retryAfter()
        : RETRY_BACKOFF.delay(failureCount);
  }

  /**
   * Waits up to {@code timeout} for pending tasks and then closes. Use it for platforms that do not
   * redeliver.
   */
  public void closeAfter(Duration timeout) {
    try {
      if (capacityPermits.tryAcquire(MAX_PENDING_TASKS, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        capacityPermits.release(MAX_PENDING_TASKS);
      } else {
        log.error(
            "Discarding {} unstored events after the close timeout",
            MAX_PENDING_TASKS - capacityPermits.availablePermits());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    close();
  }

  /** Cancels all pending tasks and waits for all threads to terminate. */
  @Override
  public void close() {
    synchronized (this) {
      executor.shutdownNow();
    }
    executor.close();
  }
}
