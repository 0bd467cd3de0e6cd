package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxRow.State;
import dev.laneway.store.api.OutboxRow.Status;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The transactional outbox, which owns all sending, ordering and retries.
 *
 * <p>Each chunk is a row. Each chat with pending work has its own {@link ChatScheduler}, so chats
 * do not block each other. A scheduler serves its {@link ChatOutboxQueue} first, and its {@link
 * PreviewReconciler} and {@link IndicatorSender} with the capacity that the {@link ChatRateLimiter}
 * leaves. Its {@link DraftReconciler} has a rate limit of its own.
 *
 * <p>All state is confined to the writer thread. A platform call runs on the executor and posts its
 * result back, and the chat's next row waits until that result is committed. After a crash, only
 * the head row of each chat can therefore have an unknown result. In-memory state changes after the
 * commit, and a write that is rolled back is retried until it commits.
 */
public final class Outbox implements DeliveryService, OutboxControl {

  private static final Duration COMMIT_RETRY_DELAY = Duration.ofMillis(500);

  private final TransactionLoop loop;
  private final CommitRetrier retrier;
  private final OutletResolver outlets;
  private final AccountOwnership ownership;
  private final PlatformCallExecutor executor;
  private final EarlyFailureCache earlyFailures;
  private final ChatSchedulerRegistry schedulers;
  private final OutboxWriter writer;
  private final SendMonitor monitor;
  private final IdempotencyKeys idempotencyKeys = new IdempotencyKeys();

  /**
   * Creates an outbox.
   *
   * @param store the source of file contents, which are read off the writer thread
   * @param blockingExecutor runs platform calls; it must not queue one behind another
   * @param ownership the accounts that this outbox sends for
   */
  public Outbox(
      TransactionLoop loop,
      Store store,
      AccountRegistry accounts,
      Executor blockingExecutor,
      AccountOwnership ownership,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.retrier = new CommitRetrier(loop, COMMIT_RETRY_DELAY);
    this.outlets = new OutletResolver(accounts, settings);
    this.ownership = ownership;
    this.monitor = new SendMonitor(loop.timers());
    this.executor = new PlatformCallExecutor(loop, blockingExecutor);
    this.earlyFailures = new EarlyFailureCache(loop.timers());
    this.schedulers =
        new ChatSchedulerRegistry(
            loop,
            retrier,
            outlets,
            ownership,
            new ChatSchedulerFactory(
                loop, retrier, store, outlets, executor, earlyFailures, monitor, idempotencyKeys));
    this.writer = new OutboxWriter(schedulers);
  }

  /**
   * Recovers the Retry-After deadlines, unsent rows and orphaned previews of a previous process.
   */
  public void recover(Transaction transaction) {
    retrier.runUntilCommitted(
        transaction,
        current ->
            listAccountsWithState(current)
                .forEach(account -> schedulers.ensureRecovered(current, account)));
  }

  /** Like {@link #recover}, for one account that has just become owned. */
  public void recoverAccount(Transaction transaction, AccountId account) {
    retrier.runUntilCommitted(transaction, current -> schedulers.ensureRecovered(current, account));
  }

  private static Set<AccountId> listAccountsWithState(Transaction transaction) {
    Set<AccountId> accounts = new LinkedHashSet<>();
    RetryAfterStore.listActive(transaction).forEach(entry -> accounts.add(entry.chat().account()));
    transaction.tables().outbox().listChatsWithUnsent().forEach(key -> accounts.add(key.account()));
    transaction.tables().previews().listAll().forEach(row -> accounts.add(row.account()));
    return accounts;
  }

  /** Stops starting platform calls, before the channels are closed. Thread-safe. */
  public void halt() {
    schedulers.halt();
  }

  /**
   * Records which chats have no call in flight, so that the next start does not mark their rows
   * uncertain. Call after {@link #halt}.
   */
  public void markCleanShutdown(Transaction transaction) {
    markCleanShutdown(transaction, ownership::isOwned);
  }

  /**
   * Like {@link #markCleanShutdown(Transaction)}, for one account that is about to change owners.
   */
  public void markCleanShutdown(Transaction transaction, AccountId account) {
    markCleanShutdown(
        transaction, candidate -> candidate.equals(account) && ownership.isOwned(account));
  }

  private void markCleanShutdown(Transaction transaction, Predicate<AccountId> accountFilter) {
    for (ChatKey key : transaction.tables().outbox().listChatsWithUnsent()) {
      if (accountFilter.test(key.account())) {
        schedulers.ensureRecovered(transaction, key.account());
        if (schedulers.findQueue(key).filter(ChatOutboxQueue::hasRowInFlight).isEmpty()) {
          InFlightRecovery.markCleanShutdown(transaction, key);
        }
      }
    }
  }

  /**
   * Discards the in-memory state and the in-flight results of an account that is no longer owned.
   */
  public void evictAccount(AccountId account) {
    schedulers.evictAccount(account);
  }

  /** Returns true if a call for {@code account} is in flight or its result is uncommitted. */
  public boolean isSending(AccountId account) {
    return schedulers.isSending(account);
  }

  /** Resumes the chats of an account that was connected, reconfigured or removed. */
  public void onAccountChanged(AccountId account) {
    schedulers.onAccountChanged(account);
  }

  /**
   * Moves the unsent rows of {@code oldChat}, in order, to the id recorded in {@link
   * ChatMigrations}.
   */
  public void onChatMigrated(Transaction transaction, AccountId account, String oldChat) {
    reloadQueue(transaction, new ChatKey(account, oldChat));
  }

  /** Rereads the head row of {@code chat}, after its rows were changed outside this outbox. */
  public void reloadQueue(Transaction transaction, ChatKey chat) {
    schedulers.reloadQueue(transaction, chat);
  }

  /** Rereads the head row of every active chat. */
  public void reloadAllQueues(Transaction transaction) {
    schedulers.reloadAllQueues(transaction);
  }

  /** Returns true if a row of {@code chat} is loaded or about to be. */
  public boolean hasLoadedRows(ChatKey chat) {
    return schedulers.findQueue(chat).filter(queue -> !queue.isEmpty()).isPresent();
  }

  /** Returns true if the account's channel has no outlet, so that nothing is sent. Thread-safe. */
  public boolean isHistoryOnly(AccountId account) {
    return outlets.isHistoryOnly(account);
  }

  /** Returns true if {@code account} displays previews of streamed replies. Thread-safe. */
  public boolean isStreamingEnabled(AccountId account) {
    return outlets.findStreamingOutlet(account).isPresent();
  }

  @Override
  public void send(
      Transaction transaction, DeliveryTarget target, String markdown, List<StoredFile> files) {
    AccountId account = target.source().account();
    if (!outlets.isHistoryOnly(account)) {
      // The text is rendered off the writer thread when its row reaches the head of the queue.
      writer.enqueue(transaction, target, ReplyRenderer.renderReply(null, markdown, files, false));
    }
  }

  @Override
  public Map<String, String> getCommandSpellings(AccountId account) {
    return outlets
        .findOutlet(account)
        .map(outlet -> outlet.capabilities().commandSpellings())
        .orElse(Map.of());
  }

  @Override
  public LocalReplyStream openStream(DeliveryTarget target) {
    return new LocalReplyStream(
        target, loop, outlets, executor, schedulers, writer, idempotencyKeys);
  }

  /**
   * Renders a reply for {@link #enqueue}. Thread-safe.
   *
   * @param streamedMillis the time since the reply's first streamed text, which determines whether
   *     it may have a preview
   */
  public List<Payload> renderReply(
      AccountId account, String markdown, List<StoredFile> files, long streamedMillis) {
    return ReplyRenderer.renderReply(
        outlets.findOutlet(account).orElse(null),
        markdown,
        files,
        streamedMillis >= LocalReplyStream.FIRST_PREVIEW_DELAY_MILLIS);
  }

  /** Inserts the rows of a rendered reply and returns their numbers. */
  public List<Long> enqueue(
      Transaction transaction, DeliveryTarget target, List<Payload> payloads) {
    return writer.enqueue(transaction, target, payloads);
  }

  @Override
  public Registration startTyping(DeliveryTarget target) {
    return openIfSupported(target, Capability.TYPING)
        .map(scheduler -> scheduler.startTyping(target.source()))
        .orElse(() -> {});
  }

  @Override
  public void sendReaction(DeliveryTarget target, Outlet.Reaction reaction) {
    openIfSupported(target, Capability.REACTIONS)
        .ifPresent(scheduler -> scheduler.enqueueReaction(target.source(), reaction));
  }

  private Optional<ChatScheduler> openIfSupported(DeliveryTarget target, Capability capability) {
    MessageSource source = target.source();
    return outlets
        .findOutlet(source.account())
        .filter(outlet -> target.fromUser() && outlet.hasCapability(capability))
        .flatMap(_ -> schedulers.open(new ChatKey(source.account(), source.address().chat())));
  }

  /**
   * Marks a sent row undeliverable after the platform reported an asynchronous delivery failure.
   */
  public void recordDeliveryFailure(
      Transaction transaction, AccountId account, String sentMessageId, String reason) {
    OutboxTable table = transaction.tables().outbox();
    Optional<OutboxRow> found = table.findSent(account, sentMessageId);
    if (found.isEmpty()) {
      earlyFailures.put(account, sentMessageId, reason);
    } else if (found.get().status().state() == State.SENT) {
      ChatOutboxQueue.markUndeliverable(transaction, found.get(), reason);
    }
  }

  /** Returns true if no send is in flight or due, so that a shutdown need not wait. */
  public boolean isDrained() {
    return schedulers.isDrained();
  }

  @Override
  public void addSendListener(SendListener listener) {
    monitor.addListener(listener);
  }

  @Override
  public void sendUnstored(DeliveryTarget target, String markdown, Instant now)
      throws ChannelException, InterruptedException {
    ConfiguredOutlet outlet =
        outlets
            .findOutlet(target.source().account())
            .orElseThrow(() ->
                new ChannelException(
                    new Failure.Unavailable(), ChatOutboxQueue.NOT_CONNECTED_ERROR));
    for (Chunk chunk : outlet.render(markdown)) {
      outlet
          .delegate()
          .send(
              new Envelope(
                  target.source().address(),
                  null,
                  IdempotencyKeys.forUnstored(now, target, chunk),
                  false),
              chunk);
    }
  }

  @Override
  public List<SendHealth> listFailingSends(Transaction transaction) {
    return monitor.listFailingSends(transaction.tables().outbox());
  }

  /**
   * Discards the unsent rows of a session that {@code filter} accepts, and returns their count. A
   * row whose call is in flight becomes sent if that call succeeds, and is not retried otherwise.
   */
  @Override
  public int discardUnsent(
      Transaction transaction, String sessionKey, Predicate<OutboxRow> filter, String reason) {
    OutboxTable table = transaction.tables().outbox();
    Set<Long> visitedRows = new HashSet<>();
    Set<ChatKey> changedChats = new LinkedHashSet<>();
    int discardedCount = 0;
    // Repeated because another node can replace an unrendered row with its chunks meanwhile.
    for (boolean raced = true; raced; ) {
      raced = false;
      for (OutboxRow row : table.listUnsentInSession(sessionKey)) {
        if (!visitedRows.add(row.number()) || !filter.test(row)) {
          continue;
        }
        if (table.lockIfUnsent(row.number())) {
          table.update(row.with(row.status().markDiscarded(reason, transaction.now())));
          changedChats.add(new ChatKey(row.account(), row.address().chat()));
          discardedCount++;
        } else {
          raced = true;
        }
      }
    }
    changedChats.forEach(chat -> schedulers.reloadQueue(transaction, chat));
    return discardedCount;
  }

  @Override
  public OutboxControl.Result retry(Transaction transaction, long rowNumber) {
    return changeStatus(
        transaction,
        rowNumber,
        status ->
            status.markForRetry(
                transaction.now(), transaction.now().plus(ChatOutboxQueue.ROW_TTL)));
  }

  @Override
  public OutboxControl.Result discard(Transaction transaction, long rowNumber) {
    return changeStatus(
        transaction,
        rowNumber,
        status -> {
          String errorSuffix =
              status.lastError().isEmpty() ? "" : "; previous error: " + status.lastError();
          return status.discarded()
              ? status
              : status.markDiscarded("discarded by an operator" + errorSuffix, transaction.now());
        });
  }

  private OutboxControl.Result changeStatus(
      Transaction transaction, long rowNumber, UnaryOperator<Status> change) {
    OutboxTable table = transaction.tables().outbox();
    // Recovery can change the row's status, so the row is read again afterwards.
    table
        .find(rowNumber)
        .ifPresent(found -> schedulers.ensureRecovered(transaction, found.account()));
    OutboxRow row = table.find(rowNumber).orElse(null);
    if (row == null) {
      return OutboxControl.Result.NOT_FOUND;
    }
    if (row.status().state() == State.SENT) {
      return OutboxControl.Result.ALREADY_SENT;
    }
    ChatKey key = new ChatKey(row.account(), row.address().chat());
    if (schedulers.findQueue(key).filter(queue -> queue.isInFlight(rowNumber)).isPresent()) {
      return OutboxControl.Result.IN_FLIGHT;
    }
    schedulers.reloadQueue(transaction, key);
    table.update(row.with(change.apply(row.status())));
    transaction.afterCommit(
        () -> schedulers.findQueue(key).ifPresent(ChatOutboxQueue::resetBackoff));
    return OutboxControl.Result.DONE;
  }

  /**
   * Returns the number of chats with in-memory state: pending work or a rate limit that is not
   * replenished.
   */
  public int getActiveChatCount() {
    return schedulers.size();
  }
}
