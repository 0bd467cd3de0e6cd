package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Builds a {@link ChatScheduler} and its per-chat components from the shared ones. */
final class ChatSchedulerFactory {
  private final TransactionLoop loop;
  private final CommitRetrier retrier;
  private final Store store;
  private final OutletResolver outlets;
  private final PlatformCallExecutor executor;
  private final EarlyFailureCache earlyFailures;
  private final SendMonitor monitor;
  private final IdempotencyKeys idempotencyKeys;
  private final Map<AccountId, AccountRateLimits> accountLimits = new HashMap<>();

  // The fixed seed keeps the simulation deterministic.
  private final RandomGenerator jitter = new SplittableRandom(0);

  ChatSchedulerFactory(
      TransactionLoop loop,
      CommitRetrier retrier,
      Store store,
      OutletResolver outlets,
      PlatformCallExecutor executor,
      EarlyFailureCache earlyFailures,
      SendMonitor monitor,
      IdempotencyKeys idempotencyKeys) {
    this.idempotencyKeys = idempotencyKeys;
    this.monitor = monitor;
    this.loop = loop;
    this.retrier = retrier;
    this.store = store;
    this.outlets = outlets;
    this.executor = executor;
    this.earlyFailures = earlyFailures;
  }

  /**
   * Creates the scheduler of the chat {@code key}.
   *
   * @param wakeUp called whenever the chat may be able to start a call
   */
  ChatScheduler create(ChatKey key, ChatOutboxQueue.Coordinator coordinator, Runnable wakeUp) {
    Timers timers = loop.timers();
    var timer = new DeadlineTimer(timers, wakeUp);
    AccountRateLimits limits =
        accountLimits.computeIfAbsent(key.account(), _ -> new AccountRateLimits());
    var rateLimiter = new ChatRateLimiter(key.chat(), timer, limits.sends());
    var editLimiter = new EditRateLimiter(timer, limits.edits());
    var calls = new ChatCallExecutor(key, loop, retrier, executor, rateLimiter);
    var queue =
        new ChatOutboxQueue(
            key, loop, outlets, timer, new BackoffState(timers, jitter), coordinator, wakeUp);
    var previews =
        new PreviewReconciler(
            key.account(),
            timer,
            rateLimiter,
            editLimiter,
            calls,
            new BackoffState(timers, jitter),
            idempotencyKeys,
            wakeUp);
    var drafts =
        new DraftReconciler(
            key.account(), timer, rateLimiter, limits.drafts(), calls, jitter, wakeUp);
    var indicators = new IndicatorSender(timer, rateLimiter, calls, wakeUp);
    // Another chat's send can complete during a dispatch, which must not be reentered.
    var unknownResults =
        new UnknownResultPolicy(key, queue, monitor, () -> loop.post(_ -> wakeUp.run()));
    var rowSender =
        new OutboxRowSender(
            queue,
            previews,
            drafts,
            indicators,
            rateLimiter,
            editLimiter,
            calls,
            earlyFailures,
            unknownResults,
            monitor,
            store);
    return new ChatScheduler(
        timer, rateLimiter, calls, queue, rowSender, previews, drafts, indicators);
  }
}
