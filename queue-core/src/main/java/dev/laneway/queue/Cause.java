package dev.laneway.queue;

/** The reason that a run was aborted or a message was removed without an answer. */
public enum Cause {
  STOPPED,
  INTERRUPTED,
  TIMED_OUT,
  /** The run made no progress within the watchdog's abort threshold. */
  STALLED,
  /** The run's worker terminated without finishing the run. */
  LOST,
  /** The session was {@linkplain Dispatcher#evict evicted}. */
  EVICTED,
  /** The message was evicted as the oldest in a full queue. */
  OVERFLOW_OLDEST,
  /** The message was rejected because the queue was full. */
  OVERFLOW_NEWEST
}
