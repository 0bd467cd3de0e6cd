package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Rate;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies the chat's and the account's rate limits to one chat. A denied request registers a
 * deadline with the chat's timer.
 *
 * <p>The chat's rate comes from plugin code, so each platform call reads it off the writer thread.
 * The first call finds a full bucket, and is charged once the rate is known.
 */
final class ChatRateLimiter {
  /** Prevents a busy loop when a platform returns a Retry-After of zero. */
  private static final long MIN_RETRY_AFTER_MILLIS = 100;

  /**
   * Low-priority calls do not reserve account tokens. This delay prevents all chats from waking for
   * each token.
   */
  private static final long CONTENDED_RETRY_MILLIS = 1000;

  private final String chatId;
  private final DeadlineTimer timer;
  private final SendRateLimit chatLimit = new SendRateLimit();
  private final SendRateLimit accountLimit;

  /**
   * The time at which the reserved account token becomes usable, or null. Reservations serve an
   * account's chats in FIFO order.
   */
  private @Nullable Long reservedAt;

  private final Queue<Consumer<Rate>> deferredCharges = new ArrayDeque<>(0);

  /** The outlet of the latest request. */
  private volatile @Nullable ConfiguredOutlet currentOutlet;

  /** Null until the first platform call has read it. */
  private volatile @Nullable Rate platformChatRate;

  ChatRateLimiter(String chatId, DeadlineTimer timer, SendRateLimit accountLimit) {
    this.chatId = chatId;
    this.timer = timer;
    this.accountLimit = accountLimit;
  }

  boolean tryAcquireForReply(ConfiguredOutlet outlet) {
    if (isPaused()) {
      // Drops the reservation. Otherwise all tokens that became due during the pause would be used
      // in one burst at its end.
      reservedAt = null;
      return false;
    }
    currentOutlet = outlet;
    Rate rate = resolveChatRate();
    if (rate != null && !timer.checkDeadline(chatLimit.getReplyAvailableAt(rate))) {
      return false;
    }
    if (reservedAt == null) {
      reservedAt = accountLimit.reserveForReply(outlet.getAccountRate(), timer.now());
    }
    if (!timer.checkDeadline(reservedAt)) {
      return false;
    }
    reservedAt = null;
    long now = timer.now();
    deferredCharges.add(chatRate -> chatLimit.reserveForReply(chatRate, now));
    return true;
  }

  boolean tryAcquireLowPriority(ConfiguredOutlet outlet) {
    currentOutlet = outlet;
    Rate rate = resolveChatRate();
    if (isPaused()
        || (rate != null && !timer.checkDeadline(chatLimit.getLowPriorityAvailableAt(rate)))) {
      return false;
    }
    long now = timer.now();
    long accountAvailableAt = accountLimit.getLowPriorityAvailableAt(outlet.getAccountRate());
    if (accountAvailableAt > now) {
      return timer.checkDeadline(Math.max(accountAvailableAt, now + CONTENDED_RETRY_MILLIS));
    }
    deferredCharges.add(chatRate -> chatLimit.acquireLowPriority(chatRate, now));
    accountLimit.acquireLowPriority(outlet.getAccountRate(), now);
    return true;
  }

  /** Reads the chat's rate from the plugin. Call off the writer thread, before a platform call. */
  void refreshChatRate() {
    ConfiguredOutlet outlet = currentOutlet;
    if (outlet != null) {
      platformChatRate = outlet.readChatRate(chatId);
    }
  }

  /**
   * Returns the chat's rate after applying the deferred charges, or null if it is not known yet.
   */
  private @Nullable Rate resolveChatRate() {
    ConfiguredOutlet outlet = currentOutlet;
    Rate rate =
        outlet == null || outlet.config().pacing()
            ? platformChatRate
            : ConfiguredOutlet.UNLIMITED_RATE;
    while (rate != null && !deferredCharges.isEmpty()) {
      deferredCharges.remove().accept(rate);
    }
    return rate;
  }

  boolean isPaused() {
    return !timer.checkDeadline(
        Math.max(chatLimit.getPausedUntil(), accountLimit.getPausedUntil()));
  }

  void applyRetryAfter(RetryAfterStore.RetryAfter retryAfter) {
    long millis =
        Math.clamp(retryAfter.millis(), MIN_RETRY_AFTER_MILLIS, ChatOutboxQueue.ROW_TTL.toMillis());
    (retryAfter.wholeAccount() ? accountLimit : chatLimit).pauseUntil(timer.now() + millis);
  }

  /** Returns the Retry-After of {@code limited}, within the bounds that the outbox honours. */
  static long getPauseMillis(Failure.RateLimited limited) {
    return Math.clamp(
        TimeUnit.MILLISECONDS.convert(limited.retryAfter()),
        MIN_RETRY_AFTER_MILLIS,
        ChatOutboxQueue.ROW_TTL.toMillis());
  }

  boolean isFullyReplenished() {
    resolveChatRate();
    return timer.checkDeadline(chatLimit.getReplenishedAt());
  }
}
