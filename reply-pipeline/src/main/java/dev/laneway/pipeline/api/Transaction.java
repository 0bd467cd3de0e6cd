package dev.laneway.pipeline.api;

import dev.laneway.store.api.Tables;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * The database transaction that the current batch of tasks shares. In-memory state can run ahead of
 * it, but externally visible effects must wait for {@link #afterCommit}. Only the writer thread can
 * use it.
 */
public interface Transaction {
  /** Returns the wall-clock time at which the transaction began, truncated to milliseconds. */
  Instant now();

  /** Returns the tables, or throws the exception that has already failed this transaction. */
  Tables tables();

  /** Defers {@code write} until all tasks have run, so that a row is written only once. */
  void beforeCommit(Runnable write);

  /** Registers a hook that runs after the commit, in order. It must not block or use the tables. */
  void afterCommit(Runnable hook);

  /** Registers a hook that runs after a rollback, in order. It must not use the tables. */
  void onRollback(Consumer<RuntimeException> hook);

  /** Runs {@code action}. If it throws, the transaction is marked for rollback and this returns. */
  void runCatching(Runnable action);
}
