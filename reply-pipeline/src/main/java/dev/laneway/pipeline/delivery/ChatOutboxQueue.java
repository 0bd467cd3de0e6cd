package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.State;
import dev.laneway.store.api.OutboxRow.Status;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.AccountId;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One chat's FIFO queue of unsent outbox rows. Only the head row is in memory. It is reread at the
 * end of every transaction that changes the queue, so a backlog uses no heap and a rollback needs
 * no compensation.
 */
final class ChatOutboxQueue {
  /** How long a row is retried before it becomes undeliverable. */
  static final Duration ROW_TTL = Duration.ofHours(24);

  private static final Logger log = LoggerFactory.getLogger(ChatOutboxQueue.class);

  static final String NOT_CONNECTED_ERROR = "the account is not connected";

  /**
   * The operations that address a queue by its chat, because the chat's scheduler can be replaced.
   */
  interface Coordinator {
    /**
     * Suspends the chat's sending until {@code transaction} commits, then resumes from its new head
     * row.
     */
    void reloadQueue(Transaction transaction, ChatKey key);

    /** Calls {@link ChatOutboxQueue#markInFlightUncertain} on the chat's queue, if it has one. */
    void markInFlightUncertain(Transaction transaction, ChatKey key);
  }

  private final ChatKey key;
  private final AccountId account;
  private final TransactionLoop loop;
  private final OutletResolver outlets;
  private final DeadlineTimer timer;
  private final BackoffState backoffState;
  private final Coordinator coordinator;
  private final Runnable wakeUp;

  private @Nullable OutboxRow head;
  private long headExpiresAt;

  /** True while a change to the queue is uncommitted, so that {@code head} may be outdated. */
  private boolean stale;

  /** The number of the row whose send result is not yet committed; 0 if there is none. */
  private long inFlightRow;

  /**
   * Identifies the latest read of the head. A chat migration can add rows between two reads in one
   * transaction.
   */
  private long headReadCount;

  ChatOutboxQueue(
      ChatKey key,
      TransactionLoop loop,
      OutletResolver outlets,
      DeadlineTimer timer,
      BackoffState backoffState,
      Coordinator coordinator,
      Runnable wakeUp) {
    this.key = key;
    this.account = key.account();
    this.loop = loop;
    this.outlets = outlets;
    this.timer = timer;
    this.backoffState = backoffState;
    this.coordinator = coordinator;
    this.wakeUp = wakeUp;
  }

  boolean isBusy() {
    return stale || inFlightRow != 0;
  }

  boolean isEmpty() {
    return head == null && !isBusy();
  }

  boolean hasRowInFlight() {
    return inFlightRow != 0;
  }

  boolean isInFlight(long rowNumber) {
    return inFlightRow == rowNumber;
  }

  /** Returns true if {@code rowNumber} is the head row and has no attempt in flight. */
  boolean isWaiting(long rowNumber) {
    return head != null && head.number() == rowNumber && inFlightRow == 0;
  }

  boolean isDue() {
    return head != null && backoffState.getRetryAt() <= timer.now();
  }

  void resetBackoff() {
    backoffState.reset();
  }

  void onAccountChanged() {
    resetBackoff();
    if (head != null) {
      scheduleReload();
    }
  }

  private void scheduleReload() {
    stale = true;
    loop.post(transaction -> coordinator.reloadQueue(transaction, key));
  }

  /** Blocks sending until a transaction that has read the head row commits. */
  void readHeadBeforeCommit(Transaction transaction) {
    stale = true;
    transaction.beforeCommit(() -> {
      transaction.tables().outbox().prefetchFirstUnsent(account, key.chat());
      ChatMigrations.prefetchCurrentChat(transaction.tables(), account, key.chat());
      // Deferred again, so that it follows the prefetches of all chats.
      transaction.beforeCommit(() -> readHead(transaction));
    });
  }

  private void readHead(Transaction transaction) {
    OutboxRow first = findFirstSendable(transaction);
    long expiresAt =
        first == null
            ? 0
            : timer.now()
                + Duration.between(transaction.now(), first.status().expiresAt()).toMillis();
    long readIndex = ++headReadCount;
    transaction.afterCommit(() -> {
      if (readIndex != headReadCount) {
        return;
      }
      if (first == null || head == null || first.number() != head.number()) {
        resetBackoff();
      }
      head = first;
      headExpiresAt = expiresAt;
      stale = false;
      wakeUp.run();
    });
  }

  /**
   * Returns the first sendable row, after resolving corrupt, expired and migrated rows ahead of it.
   */
  private @Nullable OutboxRow findFirstSendable(Transaction transaction) {
    OutboxTable table = transaction.tables().outbox();
    while (true) {
      OutboxRow row = table.findFirstUnsent(account, key.chat()).orElse(null);
      if (row == null || inFlightRow != 0) {
        return row;
      }
      Status status = row.status();
      if (!status.state().isUnsent()) {
        // The row is corrupt: it is stored as unsent but could not be decoded.
        markUndeliverable(transaction, row, status.lastError());
      } else if (!transaction.now().isBefore(status.expiresAt())) {
        String errorSuffix =
            status.lastError().isEmpty() ? "" : "; last error: " + status.lastError();
        markUndeliverable(
            transaction, row, "expired after " + ROW_TTL.toHours() + " hours" + errorSuffix);
      } else if (outlets.isHistoryOnly(account)) {
        table.update(row.with(status.markSent("", transaction.now())));
      } else if (!followMigration(transaction)) {
        if (outlets.findOutlet(account).isEmpty()
            && !status.lastError().equals(NOT_CONNECTED_ERROR)) {
          table.update(row.with(status.markDelayed(NOT_CONNECTED_ERROR, transaction.now())));
        }
        return row;
      }
    }
  }

  /** Moves the unsent rows to the chat's new id. Returns false if the chat has not migrated. */
  boolean followMigration(Transaction transaction) {
    String chatId = key.chat();
    SequencedSet<String> ids = new LinkedHashSet<>();
    String next = chatId;
    while (ids.add(next)) {
      next = ChatMigrations.getCurrentChat(transaction.tables(), account, next);
    }
    // A valid chain ends at an id that maps to itself. Longer cycles are ignored.
    if (next.equals(chatId) || !next.equals(ids.getLast())) {
      return false;
    }
    ChatKey targetKey = new ChatKey(account, next);
    coordinator.markInFlightUncertain(transaction, targetKey);
    transaction.tables().outbox().moveUnsent(account, chatId, next);
    coordinator.reloadQueue(transaction, targetKey);
    return true;
  }

  /**
   * Marks the in-flight row uncertain before migrated rows are inserted ahead of it, because
   * recovery checks only the head row. The call's result overwrites this state.
   */
  void markInFlightUncertain(Transaction transaction) {
    OutboxTable table = transaction.tables().outbox();
    table
        .find(inFlightRow)
        .filter(row -> row.status().state() == State.PENDING)
        .map(row ->
            row.with(row.status().markUncertain("no result is stored yet", transaction.now())))
        .ifPresent(table::update);
  }

  static void markUndeliverable(Transaction transaction, OutboxRow row, String reason) {
    transaction
        .tables()
        .outbox()
        .update(row.with(row.status().markUndeliverable(reason, transaction.now())));
    transaction.afterCommit(() ->
        log.warn(
            "Outbox row {} for {} chat {} is undeliverable: {}",
            row.number(),
            row.account(),
            row.address().chat(),
            reason));
  }

  void checkExpiryWhileDisconnected() {
    if (head != null && !isBusy()) {
      expireIfDue();
    }
  }

  private boolean expireIfDue() {
    boolean due = timer.checkDeadline(headExpiresAt);
    if (due) {
      scheduleReload();
    }
    return due;
  }

  /**
   * Returns the head row if it can be attempted now. Otherwise registers its deadlines with the
   * timer.
   */
  Optional<OutboxRow> findDueRow() {
    boolean due =
        head != null
            && !isBusy()
            && !expireIfDue()
            && timer.checkDeadline(backoffState.getRetryAt());
    return due ? Optional.ofNullable(head) : Optional.empty();
  }

  /** Blocks sending until {@link #endAttempt} is committed. */
  void beginAttempt(OutboxRow row) {
    inFlightRow = row.number();
  }

  /**
   * Completes the attempt on the head row when {@code transaction} commits.
   *
   * @param backoff the backoff before the next attempt; null for no delay
   */
  void endAttempt(Transaction transaction, @Nullable Backoff backoff) {
    // Cleared before the commit, so that the reload checks the next row for expiry and migration.
    // The reload blocks sending until then.
    long attemptedRow = inFlightRow;
    inFlightRow = 0;
    transaction.onRollback(_ -> inFlightRow = attemptedRow);
    if (backoff != null) {
      transaction.afterCommit(() -> backoffState.recordFailure(backoff));
    }
    coordinator.reloadQueue(transaction, key);
  }
}
