package dev.laneway.pipeline.loop;

import dev.laneway.pipeline.api.Transaction;

/** Code that runs in every transaction, around its tasks. */
public interface TransactionHooks {
  TransactionHooks NONE = new TransactionHooks() {};

  default void beforeTasks(Transaction transaction) {}

  /** Runs only if no task has failed the transaction. */
  default void afterTasks(Transaction transaction) {}
}
