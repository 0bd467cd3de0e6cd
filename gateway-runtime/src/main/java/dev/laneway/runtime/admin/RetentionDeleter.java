package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.store.api.RetentionQueries;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/**
 * Deletes finished messages and idle sessions, one batch per transaction, so that other work runs
 * between batches. All methods block.
 */
record RetentionDeleter(TransactionLoop loop, Store store, SessionControl sessions) {
  static final int BATCH_SIZE = 100;

  /**
   * Deletes the session. Returns false if it is in use, or is used before the deletion completes.
   */
  boolean deleteSession(SessionRow row) throws InterruptedException {
    RetentionQueries.Result result;
    do {
      result =
          callInTransaction(transaction ->
              sessions.tryLockUnloaded(transaction, row.key())
                  ? transaction
                      .tables()
                      .retention()
                      .deleteSession(row.key(), row.updatedAt(), BATCH_SIZE)
                  : RetentionQueries.Result.IN_USE);
    } while (result == RetentionQueries.Result.MORE);
    if (result == RetentionQueries.Result.IN_USE) {
      return false;
    }
    return callInTransaction(transaction -> {
      sessions.publishChange(transaction, row.key(), SessionChange.DELETED);
      return true;
    });
  }

  /** Deletes the sessions last used before {@code cutoff} and returns their count. */
  int deleteSessionsUnusedSince(Instant cutoff) throws InterruptedException {
    int deletedCount = 0;
    List<SessionRow> page = readPageAfter(cutoff, "");
    while (!page.isEmpty()) {
      for (SessionRow row : page) {
        deletedCount += deleteSession(row) ? 1 : 0;
      }
      page = readPageAfter(page.getLast().updatedAt(), page.getLast().key());
    }
    return deletedCount;
  }

  private List<SessionRow> readPageAfter(Instant updatedAt, String key) {
    return store.read(
        tables -> tables.sessions().list("", new Conversations.Cursor(updatedAt, key), BATCH_SIZE));
  }

  void deleteMessagesEndedBefore(Instant cutoff) throws InterruptedException {
    OptionalLong next = OptionalLong.of(0);
    while (next.isPresent()) {
      long afterNumber = next.getAsLong();
      next =
          callInTransaction(transaction ->
              transaction
                  .tables()
                  .retention()
                  .deleteMessages(
                      cutoff, sessions.listPinnedMessages(transaction), afterNumber, BATCH_SIZE));
    }
  }

  void deleteGroupContextBefore(Instant cutoff) throws InterruptedException {
    callInTransaction(transaction -> {
      transaction.tables().groupContext().deleteReceivedBefore(cutoff);
      return true;
    });
  }

  private <T> T callInTransaction(Function<Transaction, T> batch) throws InterruptedException {
    try {
      return loop.call(batch).get();
    } catch (ExecutionException e) {
      throw new CompletionException(e.getCause());
    }
  }
}
