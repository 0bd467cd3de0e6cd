package dev.laneway.pipeline.loop;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.CollateralRollbackException;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.queue.TimerQueue;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The task queue and batching behind {@link TransactionLoop}. It owns no thread: {@link
 * WriterThread} drives it in a gateway, and a test calls {@link #runOnce} on its own clock.
 */
public final class GroupCommitLoop implements TransactionLoop {
  private static final Logger log = LoggerFactory.getLogger(GroupCommitLoop.class);

  /** Bounds how long the first task of a batch waits for its commit. */
  private static final int MAX_BATCH_SIZE = 256;

  private static final Duration REPEATED_FAILURE_LOG_INTERVAL = Duration.ofMinutes(1);

  private final Store store;
  private final boolean isStoreShared;
  private final InstantSource wallClock;
  private final TimerQueue timers;
  private final Timers confinedTimers = new ConfinedTimers();
  private final Deque<Consumer<Transaction>> tasks = new ConcurrentLinkedDeque<>();
  private final Queue<Consumer<Transaction>> priorityTasks = new ArrayDeque<>();
  private final List<Consumer<Transaction>> replayedTasks = new ArrayList<>();
  private @Nullable Transaction currentTransaction;
  private boolean ranIsolated;
  private volatile @Nullable Thread writerThread;
  private volatile @Nullable StoreFailure lastFailure;

  private record DeferredTask(Consumer<Transaction> task) implements Consumer<Transaction> {
    @Override
    public void accept(Transaction transaction) {
      task.accept(transaction);
    }
  }

  private record IsolatedTask(Consumer<Transaction> task) implements Consumer<Transaction> {
    @Override
    public void accept(Transaction transaction) {
      task.accept(transaction);
    }
  }

  private record PrefetchingTask(Consumer<Transaction> prefetch, Consumer<Transaction> task)
      implements Consumer<Transaction> {
    @Override
    public void accept(Transaction transaction) {
      task.accept(transaction);
    }
  }

  /**
   * Creates a loop.
   *
   * @param wallClock supplies stored timestamps
   * @param monotonicMillis drives all timers, so that a wall-clock jump does not affect them
   */
  public GroupCommitLoop(Store store, InstantSource wallClock, LongSupplier monotonicMillis) {
    this.store = store;
    this.isStoreShared = store.clusterConnection().isPresent();
    this.wallClock = wallClock;
    this.timers = new TimerQueue(monotonicMillis);
  }

  @Override
  public <T> CompletableFuture<T> call(Function<Transaction, T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    post(transaction -> executeCall(transaction, task, result, true));
    return result;
  }

  @Override
  public <T> CompletableFuture<T> call(
      Consumer<Transaction> prefetch, Function<Transaction, T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    post(prefetch, transaction -> executeCall(transaction, task, result, true));
    return result;
  }

  private <T> void executeCall(
      Transaction transaction,
      Function<Transaction, T> task,
      CompletableFuture<T> result,
      boolean mayReplay) {
    transaction.onRollback(cause -> {
      if (cause instanceof CollateralRollbackException && mayReplay) {
        replayedTasks.add(next -> executeCall(next, task, result, false));
      } else {
        result.completeExceptionally(
            cause instanceof CollateralRollbackException
                ? requireNonNull(cause.getCause())
                : cause);
      }
    });
    // Registered before the task runs, so that an acknowledgement precedes the task's events.
    AtomicReference<T> value = new AtomicReference<>();
    transaction.afterCommit(() -> result.complete(value.getPlain()));
    value.setPlain(task.apply(transaction));
  }

  @Override
  public void post(Consumer<Transaction> task) {
    tasks.add(task);
    LockSupport.unpark(writerThread);
  }

  @Override
  public void post(Consumer<Transaction> prefetch, Consumer<Transaction> task) {
    post(isStoreShared ? new PrefetchingTask(prefetch, task) : task);
  }

  @Override
  public void postDeferred(Consumer<Transaction> task) {
    post(new DeferredTask(task));
  }

  /** Returns true if the only ready task was posted with {@link #postDeferred}. */
  boolean hasOnlyDeferredTask() {
    return tasks.peekFirst() instanceof DeferredTask first
        && first.equals(tasks.peekLast())
        && priorityTasks.isEmpty();
  }

  @Override
  public void postIsolated(Consumer<Transaction> task) {
    post(new IsolatedTask(task));
  }

  @Override
  public void postPriority(Consumer<Transaction> task) {
    checkInLoop();
    priorityTasks.add(task);
  }

  @Override
  public Timers timers() {
    return confinedTimers;
  }

  @Override
  public Transaction currentTransaction() {
    checkInLoop();
    return requireNonNull(currentTransaction, "no transaction is active");
  }

  @Override
  public void checkInLoop() {
    Thread writer = writerThread;
    if (writer != null && !writer.equals(Thread.currentThread())) {
      throw new IllegalStateException(
          "expected the writer thread " + writer + ", but was called on " + Thread.currentThread());
    }
  }

  @Override
  public Optional<StoreFailure> getLastFailure() {
    return Optional.ofNullable(lastFailure);
  }

  /**
   * Runs one batch of due tasks and timers. The calling thread becomes the writer thread.
   *
   * @return false if nothing was due
   */
  public boolean runOnce(TransactionHooks hooks) {
    writerThread = Thread.currentThread();
    if (getMillisUntilWork() > 0) {
      return false;
    }
    var transaction = new LoopTransaction(store, Instant.ofEpochMilli(wallClock.millis()));
    currentTransaction = transaction;
    transaction.runCatching(() -> hooks.beforeTasks(transaction));
    // Isolated tasks and due timers alternate, so that neither can starve the other.
    boolean timersFirst = ranIsolated && isTimerDue();
    ranIsolated =
        !timersFirst
            && priorityTasks.isEmpty()
            && transaction.getFailure() == null
            && tasks.peek() instanceof IsolatedTask;
    if (ranIsolated) {
      transaction.runCatching(() -> tasks.remove().accept(transaction));
    } else {
      runBatch(transaction);
    }
    if (transaction.getFailure() == null) {
      transaction.runCatching(() -> hooks.afterTasks(transaction));
    }
    transaction.commitOrRollback();
    currentTransaction = null;
    RuntimeException failure = transaction.getFailure();
    if (failure != null) {
      reportFailure(failure, transaction.now());
    }
    transaction.runCompletionHooks();
    // Replays keep their order, and are isolated so that they cannot be rolled back by another task
    // again.
    while (!replayedTasks.isEmpty()) {
      tasks.addFirst(new IsolatedTask(replayedTasks.removeLast()));
    }
    return true;
  }

  /** Returns 0 if a task or timer is due, and {@code Long.MAX_VALUE} if none is scheduled. */
  public long getMillisUntilWork() {
    if (!tasks.isEmpty() || !priorityTasks.isEmpty()) {
      return 0;
    }
    long deadline = timers.getNextDeadline();
    return deadline == Long.MAX_VALUE ? deadline : Math.max(0, deadline - timers.now());
  }

  private void runBatch(LoopTransaction transaction) {
    int remainingTaskCount = isStoreShared ? prefetchReadyTasks(transaction) : MAX_BATCH_SIZE;
    while (!priorityTasks.isEmpty()) {
      transaction.runCatching(() -> priorityTasks.remove().accept(transaction));
    }
    for (int count = 0; count < MAX_BATCH_SIZE && transaction.getFailure() == null; count++) {
      Consumer<Transaction> next = tasks.peek();
      if (isTimerDue()) {
        transaction.runCatching(timers::runNextTask);
      } else if (remainingTaskCount > 0 && next != null && !(next instanceof IsolatedTask)) {
        remainingTaskCount--;
        transaction.runCatching(() -> tasks.remove().accept(transaction));
      } else {
        return;
      }
    }
  }

  /**
   * Returns the number of tasks that are ready. The batch must end after them, because a later task
   * could be a reaction to a commit of another node that the prefetched rows do not include.
   */
  private int prefetchReadyTasks(LoopTransaction transaction) {
    int readyCount = 0;
    for (Consumer<Transaction> task : tasks) {
      if (readyCount == MAX_BATCH_SIZE || task instanceof IsolatedTask) {
        break;
      }
      readyCount++;
      if (task instanceof PrefetchingTask prefetching) {
        transaction.addPrefetch(prefetching.prefetch());
      }
    }
    return readyCount;
  }

  private boolean isTimerDue() {
    return timers.getNextDeadline() <= timers.now();
  }

  private void reportFailure(RuntimeException failure, Instant now) {
    if (!(failure instanceof StoreException)) {
      log.error("A task threw an exception, so its transaction was rolled back", failure);
      return;
    }
    String message = String.valueOf(failure.getMessage());
    StoreFailure previous = lastFailure;
    lastFailure = new StoreFailure(now, message);
    if (previous == null
        || !previous.message().equals(message)
        || previous.at().plus(REPEATED_FAILURE_LOG_INTERVAL).isBefore(now)) {
      log.error(
          "A commit failed; no message is acknowledged until the store recovers: {}", message);
    }
  }

  private final class ConfinedTimers implements Timers {
    @Override
    public long now() {
      return timers.now();
    }

    @Override
    public Timer schedule(long delayMillis, Runnable task) {
      checkInLoop();
      return timers.schedule(delayMillis, task);
    }
  }
}
