package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.model.StoredMessage;
import java.util.List;

/**
 * Moves a session's messages into and out of the queues as {@link SessionCache} loads and discards
 * it.
 */
public interface SessionScheduling {
  /**
   * Requeues the unfinished messages of a session that was just loaded.
   *
   * @param afterStoreFailure true if a failed commit interrupted its run, which is not an attempt
   */
  void restore(
      Transaction transaction,
      Session session,
      List<StoredMessage> unfinished,
      boolean afterStoreFailure);

  /** Fails the unfinished messages of a session whose rows are corrupt. */
  void failCorrupt(
      Transaction transaction, Session session, List<StoredMessage> unfinished, String corruption);

  /** Removes a discarded session's messages from all queues, without writing anything. */
  void evict(Session session);
}
