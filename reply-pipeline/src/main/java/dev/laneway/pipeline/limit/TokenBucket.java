package dev.laneway.pipeline.limit;

import dev.laneway.pipeline.api.Transaction;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A token bucket that stores only the time at which it is full again. The capacity and the refill
 * interval are parameters of each call, so a configuration change applies to existing buckets.
 * Times are monotonic milliseconds. A new bucket is full.
 */
public final class TokenBucket {
  // Microseconds keep the rounding error negligible for intervals such as 60 s / 7.
  private long fullAtMicros = Long.MIN_VALUE / 2;

  /** Returns the earliest time at which a bucket of {@code capacity} tokens has one available. */
  public long getAvailableAt(int capacity, Duration refillInterval) {
    return Math.ceilDiv(fullAtMicros - (capacity - 1) * toMicros(refillInterval), 1000);
  }

  public long getFullAt() {
    return Math.ceilDiv(fullAtMicros, 1000);
  }

  /** Takes one token. If none is available, this reserves the next token that is refilled. */
  public void acquire(Duration refillInterval, long nowMillis) {
    fullAtMicros =
        Math.max(fullAtMicros, TimeUnit.MILLISECONDS.toMicros(nowMillis))
            + toMicros(refillInterval);
  }

  /** Takes one token if it is available. A rollback of {@code transaction} refunds it. */
  public boolean tryAcquire(
      Transaction transaction, int capacity, Duration refillInterval, long nowMillis) {
    if (getAvailableAt(capacity, refillInterval) > nowMillis) {
      return false;
    }
    acquire(refillInterval, nowMillis);
    transaction.onRollback(_ -> refund(refillInterval));
    return true;
  }

  /** Returns a token that {@link #acquire} took. */
  public void refund(Duration refillInterval) {
    fullAtMicros -= toMicros(refillInterval);
  }

  private static long toMicros(Duration duration) {
    return TimeUnit.MICROSECONDS.convert(duration);
  }
}
