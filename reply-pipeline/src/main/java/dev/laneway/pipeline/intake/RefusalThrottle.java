package dev.laneway.pipeline.intake;

import com.github.benmanes.caffeine.cache.Cache;
import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.limit.LoopCaches;
import dev.laneway.pipeline.limit.TokenBucket;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.MessageSource;
import java.time.Duration;
import java.util.List;

/** Bounds the rows and notices that a sender's messages over a limit can cause. */
public final class RefusalThrottle {
  private static final int MAX_STORED_BURST = 300;
  private static final Duration REFILL_INTERVAL = Duration.ofMinutes(1);
  private static final int MAX_TRACKED_KEYS = 20_000;

  private final Timers timers;
  private final Cache<String, TokenBucket> rowBuckets;
  private final Cache<List<?>, TokenBucket> noticeBuckets;

  public RefusalThrottle(TransactionLoop loop) {
    this.timers = loop.timers();
    this.rowBuckets =
        LoopCaches.create(timers, MAX_TRACKED_KEYS, REFILL_INTERVAL.multipliedBy(MAX_STORED_BURST));
    this.noticeBuckets = LoopCaches.create(timers, MAX_TRACKED_KEYS, REFILL_INTERVAL);
  }

  /** Returns true if the refused message may be stored, rather than only logged. */
  boolean tryAcquireRow(Transaction transaction, MessageSource source) {
    return rowBuckets
        .get(source.senderId(), _ -> new TokenBucket())
        .tryAcquire(transaction, MAX_STORED_BURST, REFILL_INTERVAL, timers.now());
  }

  /**
   * Removes the reply of {@code rejection} if the sender received the same one in the last minute.
   */
  Rejection throttleReply(Transaction transaction, MessageSource source, Rejection rejection) {
    return noticeBuckets
            .get(List.of(source.senderId(), rejection.reason()), _ -> new TokenBucket())
            .tryAcquire(transaction, 1, REFILL_INTERVAL, timers.now())
        ? rejection
        : new Rejection(rejection.reason(), rejection.remediation(), "");
  }
}
