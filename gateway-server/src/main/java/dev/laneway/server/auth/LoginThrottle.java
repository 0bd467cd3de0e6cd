package dev.laneway.server.auth;

import dev.laneway.plugin.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Throttles brute-force attempts without a lockout. After {@link #MAX_UNTHROTTLED_FAILURES}
 * failures an address gets one result per second, whether the attempt succeeds or fails.
 */
final class LoginThrottle {
  private static final int MAX_UNTHROTTLED_FAILURES = 10;
  private static final Duration FAILURE_TTL = Duration.ofMinutes(5);
  private static final Duration ATTEMPT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration MAX_DELAY = Duration.ofSeconds(8);
  private static final int MAX_TRACKED_ADDRESSES = 10_000;

  private record FailureHistory(int failureCount, Instant lastFailureAt, Instant nextAttemptAt) {}

  private final SequencedMap<String, FailureHistory> historyByAddress = new LinkedHashMap<>();

  private final Time time;

  LoginThrottle(Time time) {
    this.time = time;
  }

  /** Records an attempt from {@code address}, and blocks until its result may be returned. */
  void throttleAttempt(String address, boolean succeeded)
      throws AuthenticationException, InterruptedException {
    Duration delay = recordAttempt(address, succeeded, time.steady().instant());
    if (delay.isPositive()) {
      time.sleep(delay);
    }
  }

  /** Returns how long the attempt's result must be delayed. */
  private synchronized Duration recordAttempt(String address, boolean succeeded, Instant now)
      throws AuthenticationException {
    FailureHistory history = historyByAddress.get(address);
    if (history == null
        || Duration.between(history.lastFailureAt(), now).abs().compareTo(FAILURE_TTL) > 0) {
      history = new FailureHistory(0, now, now);
    }
    Instant attemptAt = history.nextAttemptAt().isAfter(now) ? history.nextAttemptAt() : now;
    Duration delay = Duration.between(now, attemptAt);
    if (delay.compareTo(MAX_DELAY) > 0) {
      throw new AuthenticationException(
          AuthenticationException.Reason.AUTH_RATE_LIMITED,
          "too many failed logins from this address; try again in a few seconds");
    }
    int failureCount = history.failureCount() + (succeeded ? 0 : 1);
    historyByAddress.putLast(
        address,
        new FailureHistory(
            failureCount,
            succeeded ? history.lastFailureAt() : now,
            failureCount >= MAX_UNTHROTTLED_FAILURES
                ? attemptAt.plus(ATTEMPT_INTERVAL)
                : attemptAt));
    if (historyByAddress.size() > MAX_TRACKED_ADDRESSES) {
      historyByAddress.pollFirstEntry();
    }
    return delay;
  }
}
