package dev.laneway.support;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/**
 * Exponential backoff from {@code first} up to {@code longest}. Jitter shortens each delay by up to
 * 25%, so that clients that failed together do not retry together.
 */
public record Backoff(Duration first, Duration longest) {
  /** The backoff for reconnecting: 500 ms initially, and at most 30 s. */
  public static final Backoff RECONNECT =
      new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));

  private static final double JITTER = 0.25;

  public Backoff {
    if (!first.isPositive() || longest.compareTo(first) < 0) {
      throw new IllegalArgumentException(
          "expected 0 < first <= longest, got first=" + first + ", longest=" + longest);
    }
  }

  /** Returns the delay after {@code failureCount} consecutive failures, without jitter. */
  public Duration getMaxDelay(int failureCount) {
    double exponentialNanos = Math.scalb((double) first.toNanos(), Math.max(failureCount, 1) - 1);
    return Duration.ofNanos((long) Math.min(exponentialNanos, (double) longest.toNanos()));
  }

  /** Returns the delay after {@code failureCount} consecutive failures, starting at 1. */
  public Duration delay(int failureCount) {
    return delay(failureCount, ThreadLocalRandom.current());
  }

  /** Equivalent to {@link #delay(int)}, with {@code random} as the source of jitter. */
  public Duration delay(int failureCount, RandomGenerator random) {
    return Duration.ofNanos(
        (long) ((double) getMaxDelay(failureCount).toNanos() * (1 - JITTER * random.nextDouble())));
  }
}
