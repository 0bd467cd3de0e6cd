package dev.laneway.pipeline.api;

import dev.laneway.queue.Timers;
import dev.laneway.store.api.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The single writer: runs tasks one at a time, and commits all that were ready with one sync.
 *
 * <p>Every change to a session, a lane or the outbox is a task here, so that state needs no locks.
 * A task must not block or do network I/O. If one throws, its whole batch is rolled back, and the
 * other {@link #call}s of that batch run again in order.
 */
public interface TransactionLoop {
  /** The most recent failure of the store. */
  record StoreFailure(Instant at, String message) {
    /** Returns true if it occurred in the minute before {@code now}. */
    public boolean isRecent(Instant now) {
      return at.plus(Duration.ofMinutes(1)).isAfter(now);
    }
  }

  /** Submits {@code task} from any thread. The future completes on the writer, after the commit. */
  <T> CompletableFuture<T> call(Function<Transaction, T> task);

  /** Like {@link #call(Function)}, with a hint as in {@link #post(Consumer, Consumer)}. */
  <T> CompletableFuture<T> call(Consumer<Transaction> prefetch, Function<Transaction, T> task);

  /** Like {@link #call}, for a task without a result. */
  default CompletableFuture<Void> run(Consumer<Transaction> task) {
    return CompletableFuture.allOf(
        call(transaction -> {
          task.accept(transaction);
          return true;
        }));
  }

  /** Submits {@code task} from any thread, without reporting its result. */
  void post(Consumer<Transaction> task);

  /**
   * Like {@link #post(Consumer)}, for a task whose reads are predictable.
   *
   * @param prefetch calls only {@linkplain Tables prefetch methods}. If the store is a server, it
   *     runs before the first task of the batch uses the tables.
   */
  void post(Consumer<Transaction> prefetch, Consumer<Transaction> task);

  /**
   * Like {@link #post(Consumer)}, for a task that nobody waits for. An idle writer delays it by a
   * few milliseconds, so that it can share the sync of the next task.
   */
  void postDeferred(Consumer<Transaction> task);

  /** Like {@link #post}, in a transaction of its own, so that its failure affects no other task. */
  void postIsolated(Consumer<Transaction> task);

  /** Runs {@code task} first in the next transaction. Only the writer thread can call this. */
  void postPriority(Consumer<Transaction> task);

  /** Returns timers whose tasks run in a transaction. Only the writer thread can schedule them. */
  Timers timers();

  /** Returns the transaction of the calling task or timer. */
  Transaction currentTransaction();

  /** Throws {@link IllegalStateException} unless the caller is the writer thread. */
  void checkInLoop();

  Optional<StoreFailure> getLastFailure();
}
