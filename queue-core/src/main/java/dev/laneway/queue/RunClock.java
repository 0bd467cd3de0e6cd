package dev.laneway.queue;

/** The age and idle time of a run, as the watchdog measures them. */
final class RunClock {
  private record Progress(long timeMillis, boolean inModelCall) {}

  private final Timers timers;

  /** The start time plus the duration of all completed pauses. */
  private long adjustedStartMillis;

  private int pauseDepth;
  private long pausedAtMillis;
  private volatile Progress lastProgress;

  RunClock(Timers timers) {
    this.timers = timers;
    this.adjustedStartMillis = timers.now();
    this.lastProgress = new Progress(adjustedStartMillis, false);
  }

  /** Resets the idle time. This is the only method that other threads may call. */
  void recordProgress(boolean inModelCall) {
    lastProgress = new Progress(timers.now(), inModelCall);
  }

  void pause() {
    if (pauseDepth++ == 0) {
      pausedAtMillis = timers.now();
    }
  }

  void resume() {
    if (pauseDepth > 0 && --pauseDepth == 0) {
      adjustedStartMillis += timers.now() - pausedAtMillis;
      recordProgress(false);
    }
  }

  boolean isPaused() {
    return pauseDepth > 0;
  }

  boolean isInModelCall() {
    return lastProgress.inModelCall();
  }

  /** Returns the time since the run started, excluding pauses. */
  long getAgeMillis() {
    return (isPaused() ? pausedAtMillis : timers.now()) - adjustedStartMillis;
  }

  /** Returns the time since the last progress. */
  long getIdleMillis() {
    long progressMillis = lastProgress.timeMillis();
    return timers.now() - progressMillis;
  }
}
