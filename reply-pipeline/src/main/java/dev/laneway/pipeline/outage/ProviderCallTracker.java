package dev.laneway.pipeline.outage;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.queue.Timers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;

/**
 * The provider calls of one run: passes their results to the breakers, and collects why the run is
 * blocked. Thread-safe.
 */
public final class ProviderCallTracker {
  public static final String WATCHDOG_ERROR =
      "the provider sent no response within diagnostics.stuckSessionAbortMs";

  /**
   * A transient failure of one call.
   *
   * @param totals the breaker's totals directly after it
   * @param afterOutput true if the provider had begun its output
   */
  record FailedCall(
      CircuitBreaker breaker,
      CircuitBreaker.Totals totals,
      String error,
      long retryAfterMillis,
      boolean afterOutput) {}

  /**
   * What has blocked the run since its last completed call.
   *
   * @param breakers those that rejected a call or recorded a failure
   * @param sinceMillis when the first of those calls was requested
   * @param madeProgress true if an earlier call of the run completed
   */
  record Blockage(
      List<CircuitBreaker> breakers,
      List<FailedCall> failedCalls,
      long sinceMillis,
      boolean madeProgress) {}

  private final CircuitBreakers breakers;
  private final Timers timers;
  private final String sessionKey;
  private final boolean startsAsSuspect;
  private final SequencedSet<CircuitBreaker> blockingBreakers = new LinkedHashSet<>();
  private final List<FailedCall> failedCalls = new ArrayList<>(0);
  private final List<Call> openCalls = new ArrayList<>(1);
  private long blockedSinceMillis;
  private boolean madeProgress;
  private boolean timedOut;
  private boolean closed;

  ProviderCallTracker(
      CircuitBreakers breakers, Timers timers, String sessionKey, boolean startsAsSuspect) {
    this.breakers = breakers;
    this.timers = timers;
    this.sessionKey = sessionKey;
    this.startsAsSuspect = startsAsSuspect;
  }

  /** Implements {@link AgentRun#tryBeginProviderCall}. */
  public synchronized Optional<ProviderCall> tryBeginCall(String provider) {
    if (closed) {
      return Optional.empty();
    }
    if (blockingBreakers.isEmpty()) {
      blockedSinceMillis = timers.now();
    }
    CircuitBreaker breaker = breakers.getBreaker(provider);
    CircuitBreaker.Admission admission = breaker.acquire(sessionKey);
    if (admission == CircuitBreaker.Admission.BLOCKED) {
      blockingBreakers.add(breaker);
      return Optional.empty();
    }
    var call = new Call(breaker, admission == CircuitBreaker.Admission.PROBE_DUE);
    openCalls.add(call);
    return Optional.of(call);
  }

  /**
   * Fails each call that has had no response, and returns true if there was one. For the watchdog.
   */
  public synchronized boolean failUnresponsiveCalls() {
    List<Call> unresponsive = openCalls.stream().filter(call -> !call.succeeded).toList();
    unresponsive.forEach(call -> call.reportTransientFailure(WATCHDOG_ERROR, Duration.ZERO));
    timedOut = !unresponsive.isEmpty();
    return timedOut;
  }

  /** Returns the last result of {@link #failUnresponsiveCalls}. */
  public synchronized boolean hasTimedOut() {
    return timedOut;
  }

  /**
   * Ends the open calls of a run that has ended, so that a probe among them does not block its
   * breaker.
   */
  public synchronized void close() {
    closed = true;
    List.copyOf(openCalls).forEach(Call::end);
  }

  /**
   * Returns why the run is blocked. If it reported no call, {@code error} counts as a failure of
   * {@code defaultProvider}.
   */
  synchronized Blockage getBlockage(String defaultProvider, String error) {
    if (blockingBreakers.isEmpty()) {
      blockedSinceMillis = timers.now();
      recordFailure(breakers.getBreaker(defaultProvider), error, Duration.ZERO, false, false);
    }
    return new Blockage(
        List.copyOf(blockingBreakers), List.copyOf(failedCalls), blockedSinceMillis, madeProgress);
  }

  private void recordFailure(
      CircuitBreaker breaker,
      String error,
      Duration retryAfter,
      boolean wasProbe,
      boolean afterOutput) {
    if (afterOutput) {
      breaker.recordOutputInterruption();
    }
    breaker.recordTransientFailure(
        sessionKey, error, retryAfter, wasProbe, startsAsSuspect && !madeProgress);
    blockingBreakers.add(breaker);
    failedCalls.add(
        new FailedCall(
            breaker,
            breaker.getTotals(),
            error,
            CircuitBreaker.clampRetryAfterMillis(retryAfter),
            afterOutput));
  }

  private final class Call implements ProviderCall {
    private final CircuitBreaker breaker;
    private boolean isProbe;
    private boolean succeeded;

    Call(CircuitBreaker breaker, boolean isProbe) {
      this.breaker = breaker;
      this.isProbe = isProbe;
    }

    @Override
    public void reportSuccess() {
      synchronized (ProviderCallTracker.this) {
        if (!succeeded && openCalls.contains(this)) {
          succeeded = true;
          if (breaker.recordOutputStart()) {
            endProbe();
          }
        }
      }
    }

    @Override
    public void reportTransientFailure(String error, Duration retryAfter) {
      synchronized (ProviderCallTracker.this) {
        if (openCalls.contains(this)) {
          recordFailure(breaker, error, retryAfter, isProbe, succeeded);
          end();
        }
      }
    }

    @Override
    public void reportPermanentFailure(String error) {
      synchronized (ProviderCallTracker.this) {
        if (openCalls.contains(this)) {
          breaker.recordPermanentFailure(error);
          end();
        }
      }
    }

    @Override
    public void close() {
      synchronized (ProviderCallTracker.this) {
        if (succeeded && openCalls.contains(this)) {
          breaker.recordOutputCompletion();
          madeProgress = true;
          blockingBreakers.clear();
          failedCalls.clear();
        }
        end();
      }
    }

    private void end() {
      openCalls.remove(this);
      endProbe();
    }

    private void endProbe() {
      if (isProbe) {
        isProbe = false;
        breaker.endProbe();
      }
    }
  }
}
