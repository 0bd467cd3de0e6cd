package dev.laneway.pipeline.simulation;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks one process's provider calls against a conservative model of its circuit breaker: the real
 * one is open whenever the model is.
 */
final class BreakerInvariantChecker {
  private static final int MIN_FAILED_SESSIONS = 3;

  private final SimulationContext context;
  private final Set<String> everFailedSessions = new HashSet<>();
  private int failedSessionCount;
  private boolean open;
  private long retryAfterEndMillis;
  private @Nullable SimulatedRun probe;

  BreakerInvariantChecker(SimulationContext context) {
    this.context = context;
  }

  void onCallStarted(SimulatedRun run) {
    if (open) {
      context.trace(run, "probes the provider");
      context.checkInvariant(probe == null || probe.isAborted(), "one probe at a time", run, probe);
      context.checkInvariant(
          context.now() >= retryAfterEndMillis, "no call before Retry-After has elapsed", run);
      probe = run;
    }
  }

  /** Records a call without a response. The watchdog reports its failure later. */
  void onCallHung(SimulatedRun run) {
    everFailedSessions.add(run.getSessionKey());
  }

  /**
   * Only a session's first failure counts, because a later one can be attributed to its request.
   */
  void onCallFailed(SimulatedRun run, Duration retryAfter) {
    if (run.equals(probe)) {
      probe = null;
    }
    if (everFailedSessions.add(run.getSessionKey())) {
      open |= ++failedSessionCount >= MIN_FAILED_SESSIONS || retryAfter.isPositive();
      retryAfterEndMillis = Math.max(retryAfterEndMillis, context.now() + retryAfter.toMillis());
    }
  }

  void onOutputStarted() {
    open = false;
    failedSessionCount = 0;
    retryAfterEndMillis = 0;
    probe = null;
  }
}
