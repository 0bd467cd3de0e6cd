package dev.laneway.queue;

/** The clock and scheduler of a {@link Dispatcher}. */
public interface Timers {
  /** Returns monotonic time in milliseconds. It must be thread-safe. */
  long now();

  /** Runs {@code task} after {@code delayMillis}, serialized with all other dispatcher calls. */
  Timer schedule(long delayMillis, Runnable task);

  /** A scheduled task. */
  @FunctionalInterface
  interface Timer {
    /** Cancels the task. It has no effect if the task has already run. */
    void cancel();
  }
}
