package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.api.RetryAfterTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Persists Retry-After deadlines, so that they still apply after a restart or on another node. */
final class RetryAfterStore {

  /** A shorter Retry-After expires before a restart completes, so it is not stored. */
  static final long MIN_STORED_MILLIS = 1001;

  /** A Retry-After that a call to {@code chat} received, with {@code millis} remaining. */
  record RetryAfter(ChatKey chat, boolean wholeAccount, long millis) {}

  private RetryAfterStore() {}

  /** Stores {@code retryAfter} and deletes the expired deadlines. */
  static void save(Transaction transaction, RetryAfter retryAfter) {
    RetryAfterTable table = transaction.tables().retryAfters();
    Duration duration = Duration.ofMillis(retryAfter.millis());
    table.deleteExpired(transaction.now());
    table.put(
        new RetryAfterTable.Deadline(
            retryAfter.chat(),
            retryAfter.wholeAccount(),
            duration,
            transaction.now().plus(duration)));
  }

  static List<RetryAfter> listActive(Transaction transaction) {
    return transaction.tables().retryAfters().listActive(transaction.now()).stream()
        .map(deadline -> toRetryAfter(deadline, transaction.now()))
        .toList();
  }

  private static RetryAfter toRetryAfter(RetryAfterTable.Deadline deadline, Instant now) {
    // Limited to the original duration, because the wall clock may have been set back.
    long remainingMillis =
        Math.min(now.until(deadline.expiresAt()).toMillis(), deadline.duration().toMillis());
    return new RetryAfter(deadline.chat(), deadline.wholeAccount(), remainingMillis);
  }
}
