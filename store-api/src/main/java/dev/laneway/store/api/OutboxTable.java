package dev.laneway.store.api;

import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All outbound platform messages. No query's cost grows with the number of sent rows.
 *
 * <p>A corrupt unsent row is read as undeliverable, with the decoding error as its last error and
 * whatever content is readable. It stays in its chat's queue until that status is stored.
 */
public interface OutboxTable {
  /** A finished row that answers no stored message is deleted once this many newer rows exist. */
  int MAX_UNRECORDED_ROWS = 10_000;

  /**
   * Appends {@code row} to its chat's queue, ignoring its number, and returns the assigned number.
   */
  long insert(OutboxRow row);

  /** {@linkplain Tables Prefetches} the numbers of {@code rowCount} calls of {@link #insert}. */
  default void prefetchNumbers(int rowCount) {}

  /**
   * Replaces the unrendered row {@code number} with one or more rows at the same queue position.
   */
  void replace(long number, List<OutboxRow> rows);

  /** Stores a row's payload and status. */
  void update(OutboxRow row);

  /**
   * Moves a chat's unsent rows to {@code newChat} and clears their reply ids, because message ids
   * are per chat.
   */
  void moveUnsent(AccountId account, String oldChat, String newChat);

  Optional<OutboxRow> find(long number);

  /** Finds the newest row with this platform message id. */
  Optional<OutboxRow> findSent(AccountId account, String platformId);

  /** Returns the first unsent row of a chat's queue. */
  Optional<OutboxRow> findFirstUnsent(AccountId account, String chat);

  /** {@linkplain Tables Prefetches} {@link #findFirstUnsent}. */
  default void prefetchFirstUnsent(AccountId account, String chat) {}

  /** Returns the chats that have unsent rows, ordered by their oldest such row. */
  List<ChatKey> listChatsWithUnsent();

  /** Returns the unsent rows of a session, in ascending order of number. */
  List<OutboxRow> listUnsentInSession(String sessionKey);

  /** Returns the unsent rows that have a last error, in ascending order of number. */
  List<OutboxRow> listDelayed();

  long countUnsent(AccountId account);

  /**
   * Returns true if row {@code number} is unsent, and then locks it against other nodes until the
   * transaction ends.
   */
  boolean lockIfUnsent(long number);

  /** Returns all rows that answer a message, in sending order. */
  List<OutboxRow> listForMessage(long messageNumber);

  /**
   * Lists unsent and undeliverable rows that are not discarded, in ascending order of number,
   * starting after {@code afterNumber}.
   */
  List<OutboxRow> listOpen(long afterNumber, int limit);

  /** Returns how many rows {@link #listOpen} would list in each state. */
  Map<OutboxRow.State, Long> countOpen();

  /** Identifies a chat of an account. */
  record ChatKey(AccountId account, String chat) {}
}
