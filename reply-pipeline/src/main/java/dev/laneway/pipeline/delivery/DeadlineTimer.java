package dev.laneway.pipeline.delivery;

import dev.laneway.queue.Timers;
import org.jspecify.annotations.Nullable;

/** A single timer that fires at the earliest deadline that a chat is waiting for. */
final class DeadlineTimer {
  /**
   * A time that is before any clock value, including negative ones, and does not overflow in
   * arithmetic.
   */
  static final long PAST = Long.MIN_VALUE / 2;

  static final long NEVER = Long.MAX_VALUE;

  private final Timers timers;
  private final Runnable callback;
  private Timers.@Nullable Timer timer;
  private long earliestDeadline = NEVER;

  DeadlineTimer(Timers timers, Runnable callback) {
    this.timers = timers;
    this.callback = callback;
  }

  long now() {
    return timers.now();
  }

  /**
   * Returns true if {@code deadline} has passed. Otherwise registers it for the next {@link
   * #reschedule}.
   */
  boolean checkDeadline(long deadline) {
    if (deadline <= now()) {
      return true;
    }
    earliestDeadline = Math.min(earliestDeadline, deadline);
    return false;
  }

  /** Replaces the timer with one for the earliest deadline registered since the previous call. */
  void reschedule() {
    if (timer != null) {
      timer.cancel();
    }
    timer =
        earliestDeadline == NEVER
            ? null
            : timers.schedule(Math.max(0, earliestDeadline - now()), callback);
    earliestDeadline = NEVER;
  }
}
