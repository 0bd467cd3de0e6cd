package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.limit.TokenBucket;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The outbound rate limit of one chat or account, as two token buckets. Replies consume tokens from
 * both but wait only for the reply bucket, so other calls cannot starve them. Low-priority calls
 * (previews, typing indicators, reactions) use the shared bucket, and only while it is at least
 * half full.
 */
final class SendRateLimit {
  private static final long MINUTE_MILLIS = 60_000;

  /** The sliding window of reply times that enforces {@link Rate#perMinute}. */
  private final Deque<Long> recentReplyTimes = new ArrayDeque<>(0);

  private final TokenBucket replyBucket = new TokenBucket();
  private final TokenBucket sharedBucket = new TokenBucket();
  private long pausedUntil = DeadlineTimer.PAST;

  long getReplyAvailableAt(Rate rate) {
    long tokenAt = replyBucket.getAvailableAt(rate.burst(), rate.interval());
    return recentReplyTimes.isEmpty() || recentReplyTimes.size() < rate.perMinute()
        ? tokenAt
        : Math.max(tokenAt, recentReplyTimes.getFirst() + MINUTE_MILLIS);
  }

  long getLowPriorityAvailableAt(Rate rate) {
    return sharedBucket.getAvailableAt(Math.ceilDiv(rate.burst(), 2), getSharedInterval(rate));
  }

  /**
   * Returns the shared bucket's refill interval. Low-priority calls recur indefinitely, so they are
   * limited to 75% of {@link Rate#perMinute}.
   */
  private static Duration getSharedInterval(Rate rate) {
    return Duration.ofMillis(
        Math.max(
            rate.interval().toMillis(),
            rate.perMinute() == 0 ? 0 : MINUTE_MILLIS * 4 / 3 / rate.perMinute()));
  }

  /** Reserves a token for a reply, and returns the time at which it may be used. */
  long reserveForReply(Rate rate, long now) {
    long usableAt = getReplyAvailableAt(rate);
    replyBucket.acquire(rate.interval(), now);
    acquireLowPriority(rate, now);
    recentReplyTimes.addLast(Math.max(usableAt, now));
    while (recentReplyTimes.size() > rate.perMinute()) {
      recentReplyTimes.removeFirst();
    }
    return usableAt;
  }

  void acquireLowPriority(Rate rate, long now) {
    sharedBucket.acquire(getSharedInterval(rate), now);
  }

  void pauseUntil(long time) {
    pausedUntil = Math.max(pausedUntil, time);
  }

  long getPausedUntil() {
    return pausedUntil;
  }

  /** Returns the time after which this limit is equivalent to a new instance. */
  long getReplenishedAt() {
    long windowEndsAt =
        recentReplyTimes.isEmpty()
            ? DeadlineTimer.PAST
            : recentReplyTimes.getLast() + MINUTE_MILLIS;
    return Math.max(windowEndsAt, Math.max(sharedBucket.getFullAt(), pausedUntil));
  }
}
