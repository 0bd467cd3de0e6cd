package dev.laneway.queue;

import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** Scheduled tasks ordered by deadline, and FIFO among equal deadlines. It is not thread-safe. */
public final class TimerQueue implements Timers {
  private record ScheduledTask(long deadline, long sequenceNumber, Runnable action) {}

  private final TreeSet<ScheduledTask> tasks =
      new TreeSet<>(
          Comparator.comparingLong(ScheduledTask::deadline)
              .thenComparingLong(ScheduledTask::sequenceNumber));
  private final LongSupplier clock;
  private long nextSequenceNumber;

  /** Throws if {@code delay} is negative or large enough to overflow a deadline. */
  static void checkDelay(String name, Duration delay) {
    if (delay.isNegative() || delay.toDays() > 36_500) {
      throw new IllegalArgumentException(name + " must be from 0 to 100 years, got " + delay);
    }
  }

  public TimerQueue(LongSupplier clock) {
    this.clock = clock;
  }

  @Override
  public long now() {
    return clock.getAsLong();
  }

  @Override
  public Timer schedule(long delayMillis, Runnable action) {
    ScheduledTask task = new ScheduledTask(now() + delayMillis, nextSequenceNumber++, action);
    tasks.add(task);
    return () -> tasks.remove(task);
  }

  /** Returns the earliest deadline, or {@code Long.MAX_VALUE} if no task is scheduled. */
  public long getNextDeadline() {
    return tasks.isEmpty() ? Long.MAX_VALUE : tasks.first().deadline();
  }

  /** Runs the earliest task if it is due. Returns true if a task ran. */
  public boolean runNextTask() {
    if (getNextDeadline() > now()) {
      return false;
    }
    tasks.removeFirst().action().run();
    return true;
  }
}
