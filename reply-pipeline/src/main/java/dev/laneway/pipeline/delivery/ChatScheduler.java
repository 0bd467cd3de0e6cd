package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.model.MessageSource;
import org.jspecify.annotations.Nullable;

/**
 * Decides which platform call one chat makes next: replies first, then reactions, previews and
 * typing indicators. Drafts run concurrently with those. It exists only while the chat has pending
 * work or rate limit state.
 */
final class ChatScheduler {
  private final DeadlineTimer timer;
  private final ChatRateLimiter rateLimiter;
  private final ChatCallExecutor calls;
  private final ChatOutboxQueue queue;
  private final OutboxRowSender rowSender;
  private final PreviewReconciler previews;
  private final DraftReconciler drafts;
  private final IndicatorSender indicators;

  ChatScheduler(
      DeadlineTimer timer,
      ChatRateLimiter rateLimiter,
      ChatCallExecutor calls,
      ChatOutboxQueue queue,
      OutboxRowSender rowSender,
      PreviewReconciler previews,
      DraftReconciler drafts,
      IndicatorSender indicators) {
    this.timer = timer;
    this.rateLimiter = rateLimiter;
    this.calls = calls;
    this.queue = queue;
    this.rowSender = rowSender;
    this.previews = previews;
    this.drafts = drafts;
    this.indicators = indicators;
  }

  /**
   * Starts every call that is due, and sets the timer for the others. Does not access the store.
   *
   * @param outlet null if the account is not connected
   * @return true if the chat has no state left, so that this scheduler can be discarded
   */
  boolean dispatch(@Nullable ConfiguredOutlet outlet) {
    if (outlet == null) {
      queue.checkExpiryWhileDisconnected();
      indicators.clearPending();
    } else {
      startDueCalls(outlet);
    }
    boolean finished =
        queue.isEmpty()
            && previews.isEmpty()
            && drafts.isEmpty()
            && indicators.isEmpty()
            && rateLimiter.isFullyReplenished();
    timer.reschedule();
    return finished;
  }

  private void startDueCalls(ConfiguredOutlet outlet) {
    // A reply never waits for an indicator call.
    if (!previews.isBlockingReplies()) {
      rowSender.sendHeadRow(outlet);
    }
    drafts.reconcile(outlet, queue.isEmpty());
    if (isIdle()) {
      indicators.sendNextStopOrReaction(outlet);
    }
    if (isIdle() && queue.isEmpty()) {
      previews.reconcileNext(outlet);
    }
    if (isIdle()) {
      indicators.sendNextTyping(outlet);
    }
  }

  private boolean isIdle() {
    return !queue.isBusy() && !previews.isBusy() && !indicators.isBusy();
  }

  /** Returns true if a call for a row or a preview is in flight or its result is uncommitted. */
  boolean isSending() {
    return queue.isBusy() || previews.isBusy() || drafts.isBusy();
  }

  /** Returns true if no call is in flight and no row can be sent immediately. */
  boolean isDrained(boolean connected) {
    return isIdle() && !drafts.isBusy() && !(connected && queue.isDue() && !rateLimiter.isPaused());
  }

  void applyRetryAfter(RetryAfterStore.RetryAfter retryAfter) {
    rateLimiter.applyRetryAfter(retryAfter);
  }

  void addPreview(Preview preview) {
    previews.add(preview);
  }

  void deleteOrphanedPreview(PreviewTable.Row row) {
    if (IdempotencyKeys.isDraftKey(row.key())) {
      drafts.add(DraftPreview.ofOrphan(row));
    } else {
      previews.deleteOrphan(row);
    }
  }

  void addDraft(DraftPreview draft) {
    drafts.add(draft);
  }

  Registration startTyping(MessageSource source) {
    return indicators.startTyping(source);
  }

  void enqueueReaction(MessageSource source, Outlet.Reaction reaction) {
    indicators.enqueueReaction(source, reaction);
  }

  ChatOutboxQueue getQueue() {
    return queue;
  }

  /** Discards the results of calls that are still in flight. */
  void close() {
    calls.close();
  }
}
