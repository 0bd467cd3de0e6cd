package dev.laneway.pipeline.outage;

import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.queue.Timers;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The availability of one provider and model. Thread-safe.
 *
 * <p>A transient failure opens the breaker only for the session that had it, because the request
 * itself may be the cause. It opens for all sessions once {@link #MIN_FAILED_SESSIONS} have failed
 * without a success in between, or when the provider sends {@code Retry-After}. An open breaker
 * admits one probe at a time, with backoff. Any success closes it.
 */
final class CircuitBreaker {
  private static final Logger log = LoggerFactory.getLogger(CircuitBreaker.class);

  static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(15));

  private static final int MIN_FAILED_SESSIONS = 3;
  private static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);

  /** How long after its last failure a provider that is no longer called is reported as failing. */
  private static final Duration STATUS_RETENTION = Duration.ofMinutes(15);

  /** Whether a session can call the provider. */
  enum Admission {
    CLOSED,
    PROBE_DUE,
    BLOCKED
  }

  /** The numbers of all successes and transient failures so far. */
  record Totals(long successCount, long failureCount) {}

  private final String provider;
  private final Timers timers;
  private final InstantSource wallClock;
  private final Set<String> failedSessions = new HashSet<>();
  private boolean openForAll;
  private boolean outputInterrupted;
  private boolean probeInFlight;
  private int backoffLevel;
  private long backoffEndMillis = Long.MIN_VALUE;
  private long retryAfterEndMillis = Long.MIN_VALUE;
  private long successCount;
  private long failureCount;
  private long lastFailureMillis;
  private @Nullable ProviderStatus status;

  CircuitBreaker(String provider, Timers timers, InstantSource wallClock) {
    this.provider = provider;
    this.timers = timers;
    this.wallClock = wallClock;
  }

  synchronized Admission getAdmission(String sessionKey) {
    if (!openForAll && !failedSessions.contains(sessionKey)) {
      return Admission.CLOSED;
    }
    return probeInFlight || timers.now() < backoffEndMillis || isRetryAfterPending()
        ? Admission.BLOCKED
        : Admission.PROBE_DUE;
  }

  /**
   * Like {@link #getAdmission}. A caller that gets {@link Admission#PROBE_DUE} must call {@link
   * #endProbe}.
   */
  synchronized Admission acquire(String sessionKey) {
    Admission admission = getAdmission(sessionKey);
    probeInFlight |= admission == Admission.PROBE_DUE;
    return admission;
  }

  synchronized boolean isRetryAfterPending() {
    return timers.now() < retryAfterEndMillis;
  }

  /** Admits the next probe as soon as none is in flight and {@code Retry-After} has elapsed. */
  synchronized void skipBackoff() {
    backoffEndMillis = Long.MIN_VALUE;
  }

  synchronized void endProbe() {
    probeInFlight = false;
  }

  /**
   * Records that a call has begun its output, and returns true if that counts as a success. After
   * an interrupted output, only a completed one does.
   */
  synchronized boolean recordOutputStart() {
    if (!outputInterrupted) {
      recordSuccess();
    }
    return !outputInterrupted;
  }

  synchronized void recordOutputInterruption() {
    outputInterrupted = true;
  }

  synchronized void recordOutputCompletion() {
    if (outputInterrupted) {
      recordSuccess();
    }
  }

  private void recordSuccess() {
    if (openForAll) {
      log.info("The provider {} has recovered", provider);
    }
    successCount++;
    status = null;
    close();
  }

  /**
   * Records a transient failure.
   *
   * @param wasProbe false for a call that began while the breaker was closed, which does not extend
   *     the backoff
   * @param isSuspect true if the request has already failed while others succeeded, in which case
   *     it does not open the breaker
   */
  synchronized void recordTransientFailure(
      String sessionKey, String error, Duration retryAfter, boolean wasProbe, boolean isSuspect) {
    failureCount++;
    updateStatus(error);
    long now = timers.now();
    if (wasProbe || (failedSessions.isEmpty() && !isSuspect)) {
      long backoffEnd = now + BACKOFF.getMaxDelay(++backoffLevel).toMillis();
      backoffEndMillis = backoffLevel == 1 ? backoffEnd : Math.max(backoffEndMillis, backoffEnd);
    }
    if (isSuspect || openForAll) {
      extendForRetryAfter(isSuspect ? Duration.ZERO : retryAfter);
      return;
    }
    failedSessions.add(sessionKey);
    extendForRetryAfter(retryAfter);
    if (failedSessions.size() >= MIN_FAILED_SESSIONS || retryAfter.isPositive()) {
      openForAll = true;
      log.warn(
          "The provider {} is unavailable, so its runs wait until it recovers: {}",
          provider,
          error);
    }
  }

  /** The provider responded, so waiting runs are released to fail immediately. */
  synchronized void recordPermanentFailure(String error) {
    updateStatus(error);
    close();
  }

  synchronized Totals getTotals() {
    return new Totals(successCount, failureCount);
  }

  synchronized Optional<ProviderStatus> findFailingStatus() {
    return Optional.ofNullable(status)
        .filter(_ ->
            timers.now() - lastFailureMillis < STATUS_RETENTION.toMillis()
                || isRetryAfterPending());
  }

  static long clampRetryAfterMillis(Duration retryAfter) {
    return retryAfter.compareTo(MAX_RETRY_AFTER) > 0
        ? MAX_RETRY_AFTER.toMillis()
        : Math.max(0, retryAfter.toMillis());
  }

  private void extendForRetryAfter(Duration retryAfter) {
    retryAfterEndMillis =
        Math.max(retryAfterEndMillis, timers.now() + clampRetryAfterMillis(retryAfter));
  }

  private void updateStatus(String error) {
    lastFailureMillis = timers.now();
    status =
        status == null
            ? new ProviderStatus(provider, wallClock.instant(), 1, error)
            : new ProviderStatus(provider, status.since(), status.failureCount() + 1, error);
  }

  private void close() {
    openForAll = false;
    outputInterrupted = false;
    failedSessions.clear();
    backoffLevel = 0;
    retryAfterEndMillis = Long.MIN_VALUE;
  }
}
