package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.model.AccountId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Holds the schedulers of the chats that have pending work, and recovers an account's stored state
 * before any of its queues is read. Only accounts that this process owns have schedulers.
 */
final class ChatSchedulerRegistry implements ChatOutboxQueue.Coordinator {
  private final TransactionLoop loop;
  private final CommitRetrier retrier;
  private final OutletResolver outlets;
  private final AccountOwnership ownership;
  private final ChatSchedulerFactory factory;

  // Iterates in insertion order, which keeps the simulation deterministic.
  private final Map<ChatKey, ChatScheduler> schedulers = new LinkedHashMap<>();
  private final Set<AccountId> recoveredAccounts = new HashSet<>();
  private volatile boolean halted;

  ChatSchedulerRegistry(
      TransactionLoop loop,
      CommitRetrier retrier,
      OutletResolver outlets,
      AccountOwnership ownership,
      ChatSchedulerFactory factory) {
    this.loop = loop;
    this.retrier = retrier;
    this.outlets = outlets;
    this.ownership = ownership;
    this.factory = factory;
  }

  /**
   * Returns the chat's scheduler, creating it if absent, or empty if the account is not owned. The
   * next {@link #dispatch} removes a scheduler that has no work.
   */
  Optional<ChatScheduler> open(ChatKey key) {
    loop.checkInLoop();
    if (!ownership.isOwned(key.account())) {
      return Optional.empty();
    }
    return Optional.of(
        schedulers.computeIfAbsent(key, _ -> factory.create(key, this, () -> dispatch(key))));
  }

  /** Returns the chat's queue if the chat has a scheduler. */
  Optional<ChatOutboxQueue> findQueue(ChatKey key) {
    loop.checkInLoop();
    return Optional.ofNullable(schedulers.get(key)).map(ChatScheduler::getQueue);
  }

  /** Starts the chat's due calls, and removes its scheduler if it has no state left. */
  void dispatch(ChatKey key) {
    loop.checkInLoop();
    ChatScheduler scheduler = schedulers.get(key);
    if (scheduler != null
        && !halted
        && scheduler.dispatch(outlets.findOutlet(key.account()).orElse(null))) {
      schedulers.remove(key);
    }
  }

  @Override
  public void reloadQueue(Transaction transaction, ChatKey key) {
    retrier.runUntilCommitted(
        transaction,
        current -> {
          // A retried reload can run before the retried recovery, and must not send an unmarked
          // row.
          ensureRecovered(current, key.account());
          readHeadBeforeCommit(current, key);
        });
  }

  private void readHeadBeforeCommit(Transaction transaction, ChatKey key) {
    open(key)
        .map(ChatScheduler::getQueue)
        .ifPresentOrElse(
            queue -> queue.readHeadBeforeCommit(transaction),
            () -> ownership.notifyOwner(transaction, key));
  }

  @Override
  public void markInFlightUncertain(Transaction transaction, ChatKey key) {
    findQueue(key).ifPresent(queue -> queue.markInFlightUncertain(transaction));
  }

  void reloadAllQueues(Transaction transaction) {
    List.copyOf(schedulers.keySet()).forEach(key -> reloadQueue(transaction, key));
  }

  /**
   * Recovers the Retry-After deadlines, unsent rows and orphaned previews of an owned {@code
   * account}, unless that has been done since it was acquired.
   */
  void ensureRecovered(Transaction transaction, AccountId account) {
    if (!ownership.isOwned(account) || !recoveredAccounts.add(account)) {
      return;
    }
    transaction.onRollback(_ -> recoveredAccounts.remove(account));
    for (RetryAfterStore.RetryAfter retryAfter : RetryAfterStore.listActive(transaction)) {
      if (retryAfter.chat().account().equals(account)) {
        transaction.afterCommit(
            () -> update(retryAfter.chat(), scheduler -> scheduler.applyRetryAfter(retryAfter)));
      }
    }
    for (ChatKey key : transaction.tables().outbox().listChatsWithUnsent()) {
      if (key.account().equals(account)) {
        // Not retried per chat, because the recovery is retried as a whole.
        readHeadBeforeCommit(transaction, key);
        InFlightRecovery.markHeadUncertain(transaction, key);
      }
    }
    for (PreviewTable.Row row : transaction.tables().previews().listAll()) {
      if (row.account().equals(account)) {
        transaction.afterCommit(() ->
            update(
                new ChatKey(account, row.address().chat()),
                scheduler -> scheduler.deleteOrphanedPreview(row)));
      }
    }
  }

  /** Applies {@code change} to the chat's scheduler if the account is owned, and dispatches it. */
  void update(ChatKey key, Consumer<ChatScheduler> change) {
    open(key).ifPresent(change);
    dispatch(key);
  }

  void onAccountChanged(AccountId account) {
    listChats(account)
        .forEach(key -> update(key, scheduler -> scheduler.getQueue().onAccountChanged()));
  }

  /** Discards all in-memory state of {@code account}, except its rate limit. */
  void evictAccount(AccountId account) {
    listChats(account).stream().map(schedulers::remove).forEach(ChatScheduler::close);
    recoveredAccounts.remove(account);
  }

  boolean isSending(AccountId account) {
    return listChats(account).stream().map(schedulers::get).anyMatch(ChatScheduler::isSending);
  }

  boolean isDrained() {
    loop.checkInLoop();
    return schedulers.entrySet().stream()
        .allMatch(entry ->
            entry.getValue().isDrained(outlets.findOutlet(entry.getKey().account()).isPresent()));
  }

  int size() {
    loop.checkInLoop();
    return schedulers.size();
  }

  /** Stops all further dispatching. Thread-safe. */
  void halt() {
    halted = true;
  }

  private List<ChatKey> listChats(AccountId account) {
    loop.checkInLoop();
    return schedulers.keySet().stream().filter(key -> key.account().equals(account)).toList();
  }
}
