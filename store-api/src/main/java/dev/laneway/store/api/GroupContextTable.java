package dev.laneway.store.api;

import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The unaddressed messages of group chats, which the session's next turn reads as context. */
public interface GroupContextTable {
  /** The maximum age of a row. */
  Duration RETENTION = Duration.ofHours(24);

  /**
   * An unaddressed message.
   *
   * @param sentAt orders the rows of a session; rows with equal times keep their insertion order
   * @param attachmentNames the names of its files, formatted for the model; empty if none
   */
  record Row(
      MessageSource source,
      Instant sentAt,
      Instant receivedAt,
      String text,
      String attachmentNames) {}

  /** Adds {@code row} unless its message key exists. */
  void add(String sessionKey, Row row);

  /** Deletes all but the latest {@code limit} rows of {@code account} in a session. */
  void trim(String sessionKey, AccountId account, int limit);

  /** Returns the rows of {@code account} in a session that are not cleared, oldest first. */
  List<Row> listPending(String sessionKey, AccountId account);

  /** {@linkplain Tables Prefetches} {@link #listPending}. */
  default void prefetchPending(String sessionKey, AccountId account) {}

  /** Moves the rows of {@code account} that are not cleared to another session. */
  void movePending(String fromSessionKey, String toSessionKey, AccountId account);

  /** Replaces the text of a row that is not cleared. */
  void updateText(MessageKey key, String text);

  /** Erases a row's content. Its key remains, so that a redelivery is not added again. */
  void clear(MessageKey key);

  void deleteReceivedBefore(Instant cutoff);
}
