package dev.laneway.queue;

/**
 * A watchdog report on a session that has exceeded the warning threshold.
 *
 * @param silentMillis the time since its last progress
 * @param waiting the number of its pending messages
 */
public record Diagnosis(
    String session, Kind kind, Recovery recovery, long ageMillis, long silentMillis, int waiting) {

  /** The classification of the session. */
  public enum Kind {
    /** The run is making progress or waiting for a model response. */
    LONG_RUNNING,
    /** The run's worker is alive but makes no progress. */
    STALLED,
    /** The session is blocked without an active run. */
    STUCK
  }

  /** The action that the watchdog took. */
  public enum Recovery {
    NONE,
    ABORTED,
    RELEASED
  }
}
