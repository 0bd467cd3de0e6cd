package dev.laneway.store.api;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;

/**
 * The tables of one transaction or snapshot.
 *
 * <p>A table's {@code prefetch} methods announce a later call in the same transaction, so that a
 * database server can answer many calls in one round trip. They never block. A prefetched result
 * reflects all of this transaction's writes, and what other nodes had committed before the prefetch
 * method was first called.
 */
public interface Tables {
  MessageTable messages();

  MessageEventTable messageEvents();

  SessionTable sessions();

  HistoryTable history();

  FileTable files();

  UsageTable usage();

  PairingTable pairing();

  RejectionLog rejections();

  KeyValueTable keyValues();

  OutboxTable outbox();

  PreviewTable previews();

  SearchQueries search();

  TextIndex textIndex();

  RetentionQueries retention();

  SenderDataQueries senderData(String senderId);

  RetryAfterTable retryAfters();

  GroupContextTable groupContext();

  JobTable jobs();

  TaskTable tasks();

  PendingHistoryTable pendingHistory();

  ApprovalTable approvals();

  ButtonMenuTable buttonMenus();

  /**
   * Resets the undecodable columns of a session's row and unfinished messages, so that those
   * messages can be failed. A corrupt message keeps its text, sender and address, and loses its
   * role, settings and files.
   */
  void repairSession(String sessionKey);

  /**
   * Returns the coordination table. It exists only if {@link Store#clusterConnection} is present.
   */
  default ClusterTable cluster() {
    throw new UnsupportedOperationException("this store has one node");
  }

  /**
   * Blocks until no other node's transaction holds the lock {@code name}, and holds it until this
   * transaction ends.
   */
  default void acquireTransactionLock(String name) {}

  /** Acquires the transaction lock that serializes changes to jobs and tasks across nodes. */
  default void lockBackgroundWork() {
    acquireTransactionLock("background");
  }

  /** Finds the answer to {@code message} among the last 500 entries of its session's history. */
  default Optional<Entry.Assistant> findAnswer(StoredMessage message) {
    return messages()
        .find(message.state().answerMessageNumber())
        .flatMap(answered ->
            history().listBefore(message.sessionKey(), Long.MAX_VALUE, 500).reversed().stream()
                .map(HistoryItem::entry)
                .filter(Entry.Assistant.class::isInstance)
                .map(Entry.Assistant.class::cast)
                .filter(entry ->
                    entry.calls().isEmpty() && entry.messageId().equals(answered.source().id()))
                .findFirst());
  }
}
