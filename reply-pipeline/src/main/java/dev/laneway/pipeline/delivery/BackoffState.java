package dev.laneway.pipeline.delivery;

import dev.laneway.queue.Timers;
import dev.laneway.support.Backoff;
import java.util.random.RandomGenerator;

/** Counts consecutive failures and computes the time of the next attempt. */
final class BackoffState {
  private final Timers timers;
  private final RandomGenerator jitter;
  private int failureCount;
  private long retryAt = DeadlineTimer.PAST;

  BackoffState(Timers timers, RandomGenerator jitter) {
    this.timers = timers;
    this.jitter = jitter;
  }

  long getRetryAt() {
    return retryAt;
  }

  void recordFailure(Backoff backoff) {
    retryAt = timers.now() + backoff.delay(++failureCount, jitter).toMillis();
  }

  void reset() {
    failureCount = 0;
    retryAt = DeadlineTimer.PAST;
  }
}
