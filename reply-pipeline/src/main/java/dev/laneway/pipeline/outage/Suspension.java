package dev.laneway.pipeline.outage;

import dev.laneway.pipeline.session.Session;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The retry state of one session's suspended messages. It lasts across their failed attempts. */
final class Suspension {
  /** The score at which the failures are attributed to the request, and it is no longer retried. */
  private static final int MAX_FAULT_SCORE = 5;

  /** Output that is interrupted is billed, so it is retried less often. */
  private static final int INTERRUPTED_OUTPUT_SCORE = 2;

  /** After this many interrupted outputs, retries back off further until another call succeeds. */
  private static final int MAX_UNDELAYED_OUTPUT_RETRIES = 12;

  private static final Backoff INTERRUPTED_OUTPUT_BACKOFF =
      new Backoff(Duration.ofSeconds(30), Duration.ofMinutes(10));

  final Session session;

  /** The number of the message that led the suspended run. */
  final long leadNumber;

  /** The time up to which the messages' stored {@code suspendedMillis} is current. */
  long accountedUntilMillis;

  /** False while the messages are resumed. */
  boolean waiting;

  private final Map<CircuitBreaker, CircuitBreaker.Totals> totalsAtLastFailure = new HashMap<>();
  private List<CircuitBreaker> breakers = List.of();
  private long notBeforeMillis = Long.MIN_VALUE;
  private long billedRetryMillis = Long.MIN_VALUE;
  private boolean awaitsLastAttempt;
  private int interruptedOutputCount;
  private long lastFailureMillis = Long.MIN_VALUE;
  private int failedAttemptCount;
  private int faultScore;
  private String reason = "";
  private String error = "";

  Suspension(Session session, long leadNumber, long sinceMillis) {
    this.session = session;
    this.leadNumber = leadNumber;
    this.accountedUntilMillis = sinceMillis;
  }

  /** Records an attempt that ended because no provider was available. */
  void recordAttempt(
      ProviderCallTracker.Blockage blockage, String reason, String error, long nowMillis) {
    waiting = true;
    breakers = blockage.breakers();
    if (this.reason.isEmpty() || !blockage.failedCalls().isEmpty()) {
      this.reason = reason;
      this.error = error;
    }
    if (blockage.failedCalls().isEmpty()) {
      return;
    }
    faultScore +=
        blockage.failedCalls().stream().mapToInt(this::computeFaultScore).min().orElseThrow();
    blockage.failedCalls().forEach(call -> totalsAtLastFailure.put(call.breaker(), call.totals()));
    long retryAfterMillis =
        blockage.failedCalls().stream()
            .mapToLong(ProviderCallTracker.FailedCall::retryAfterMillis)
            .min()
            .orElseThrow();
    if (blockage.failedCalls().stream().anyMatch(ProviderCallTracker.FailedCall::afterOutput)
        && ++interruptedOutputCount > MAX_UNDELAYED_OUTPUT_RETRIES) {
      billedRetryMillis =
          nowMillis
              + INTERRUPTED_OUTPUT_BACKOFF
                  .getMaxDelay(interruptedOutputCount - MAX_UNDELAYED_OUTPUT_RETRIES)
                  .toMillis();
    }
    lastFailureMillis = nowMillis;
    notBeforeMillis =
        nowMillis
            + Math.max(
                isSuspect() ? retryAfterMillis : 0,
                CircuitBreaker.BACKOFF.getMaxDelay(++failedAttemptCount).toMillis());
  }

  /**
   * A failure counts against the request if, since the request's previous one, other calls have
   * succeeded and none has failed.
   */
  private int computeFaultScore(ProviderCallTracker.FailedCall call) {
    int score = call.afterOutput() ? INTERRUPTED_OUTPUT_SCORE : 1;
    CircuitBreaker.Totals previous = totalsAtLastFailure.get(call.breaker());
    return previous != null
            && call.totals().successCount() > previous.successCount()
            && call.totals().failureCount() == previous.failureCount() + 1
        ? score
        : 0;
  }

  boolean isSuspect() {
    return faultScore > 0;
  }

  boolean isCausedByRequest() {
    return faultScore >= MAX_FAULT_SCORE;
  }

  /** Returns the breakers on which the messages wait; empty while their own backoff lasts. */
  List<CircuitBreaker> listAwaitedBreakers(long nowMillis) {
    if (awaitsLastAttempt) {
      return breakers;
    }
    if (nowMillis < notBeforeMillis) {
      return List.of();
    }
    return nowMillis < billedRetryMillis
        ? breakers.stream().filter(this::hasSucceededSinceFailure).toList()
        : breakers;
  }

  private boolean hasSucceededSinceFailure(CircuitBreaker breaker) {
    CircuitBreaker.Totals previous = totalsAtLastFailure.get(breaker);
    return previous == null || breaker.getTotals().successCount() > previous.successCount();
  }

  /**
   * Schedules one attempt after the retry window, because other requests' failures do not prove
   * that this one would fail. Returns false if that attempt has failed or {@code Retry-After}
   * forbids it.
   */
  boolean requestLastAttempt(long windowEndMillis) {
    awaitsLastAttempt =
        lastFailureMillis < windowEndMillis
            && !breakers.stream().allMatch(CircuitBreaker::isRetryAfterPending);
    return awaitsLastAttempt;
  }

  boolean isAwaitingLastAttempt() {
    return awaitsLastAttempt;
  }

  /** Returns {@code Long.MIN_VALUE} if no call of these messages has failed. */
  long getLastFailureMillis() {
    return lastFailureMillis;
  }

  int getFailedAttemptCount() {
    return failedAttemptCount;
  }

  /** Returns the latest failure as a clause for the chat. */
  String getReason() {
    return reason;
  }

  /** Returns the latest failure for operators. */
  String getError() {
    return error;
  }
}
