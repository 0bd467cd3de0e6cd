package dev.laneway.queue;

import org.jspecify.annotations.Nullable;

/** Reports long-running sessions, aborts stalled runs and releases stuck sessions. */
final class Watchdog<P> {
  private static final int CHECKS_PER_WARN_THRESHOLD = 4;
  private static final long MIN_CHECK_INTERVAL_MILLIS = 10;
  private static final long MAX_CHECK_INTERVAL_MILLIS = 30_000;

  /** The last report on a run, and the minimum delay before another of the same {@code kind}. */
  record Warning(Diagnosis.Kind kind, long timeMillis, long backoffMillis) {}

  private final Dispatcher<P> dispatcher;
  private Timers.@Nullable Timer checkTimer;

  Watchdog(Dispatcher<P> dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** Schedules periodic checks, unless the watchdog is disabled or already started. */
  void start() {
    QueueOptions.Thresholds thresholds = dispatcher.getOptions().watchdog();
    if (checkTimer == null && thresholds != null) {
      long intervalMillis =
          Math.clamp(
              thresholds.warn().toMillis() / CHECKS_PER_WARN_THRESHOLD,
              MIN_CHECK_INTERVAL_MILLIS,
              MAX_CHECK_INTERVAL_MILLIS);
      checkTimer = dispatcher.scheduleTask(intervalMillis, () -> checkSessions(thresholds));
    }
  }

  void stop() {
    if (checkTimer != null) {
      checkTimer.cancel();
      checkTimer = null;
    }
  }

  private void checkSessions(QueueOptions.Thresholds thresholds) {
    checkTimer = null;
    long warnMillis = thresholds.warn().toMillis();
    for (SessionQueue<P> session : dispatcher.getSessions()) {
      Run<P> run = session.getActiveRun();
      long overdueMillis = session.getOverdueMillis();
      if (run != null) {
        checkRun(run, warnMillis, thresholds.abort().toMillis());
      } else if (overdueMillis >= warnMillis) {
        reportSession(
            session,
            Diagnosis.Kind.STUCK,
            Diagnosis.Recovery.RELEASED,
            overdueMillis,
            overdueMillis);
        session.advanceState();
      }
    }
    if (!dispatcher.isIdle()) {
      start();
    }
  }

  private void checkRun(Run<P> run, long warnMillis, long abortMillis) {
    boolean paused = run.clock.isPaused();
    if (!paused && run.clock.getAgeMillis() < warnMillis) {
      return;
    }
    // Paused runs are checked for liveness too, because a dead worker never resumes.
    if (!run.isWorkerAlive()) {
      run.sessionQueue.failRun(run, Cause.LOST);
      dispatcher.abandonRun(run);
      return;
    }
    if (paused) {
      return;
    }
    long idleMillis = run.clock.getIdleMillis();
    if (idleMillis >= abortMillis) {
      reportRun(run, Diagnosis.Kind.STALLED, Diagnosis.Recovery.ABORTED);
      run.sessionQueue.abortStalledRun(run);
    } else if (idleMillis < warnMillis || run.clock.isInModelCall()) {
      warnWithBackoff(run, Diagnosis.Kind.LONG_RUNNING, warnMillis);
    } else {
      warnWithBackoff(run, Diagnosis.Kind.STALLED, warnMillis);
    }
  }

  private void warnWithBackoff(Run<P> run, Diagnosis.Kind kind, long initialBackoffMillis) {
    long now = dispatcher.getNowMillis();
    Warning previous = run.lastWarning;
    if (previous == null || previous.kind() != kind) {
      run.lastWarning = new Warning(kind, now, initialBackoffMillis);
    } else if (now - previous.timeMillis() >= previous.backoffMillis()) {
      run.lastWarning = new Warning(kind, now, previous.backoffMillis() * 2);
    } else {
      return;
    }
    reportRun(run, kind, Diagnosis.Recovery.NONE);
  }

  void reportRun(Run<P> run, Diagnosis.Kind kind, Diagnosis.Recovery recovery) {
    reportSession(
        run.sessionQueue, kind, recovery, run.clock.getAgeMillis(), run.clock.getIdleMillis());
  }

  private void reportSession(
      SessionQueue<P> session,
      Diagnosis.Kind kind,
      Diagnosis.Recovery recovery,
      long ageMillis,
      long idleMillis) {
    dispatcher.emitEffect(
        new Effect.Diagnosed<>(
            new Diagnosis(
                session.key, kind, recovery, ageMillis, idleMillis, session.backlog.size())));
  }
}
