package dev.laneway.queue;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Timers on a manually advanced clock, for tests and simulations. */
public final class ManualTimers implements Timers {
  private final AtomicLong now = new AtomicLong();
  private final TimerQueue timerQueue = new TimerQueue(now::get);

  @Override
  public long now() {
    return now.get();
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    return timerQueue.schedule(delayMillis, task);
  }

  /** Advances the clock by {@code duration}, running each due task at its deadline. */
  public void advance(Duration duration) {
    long endMillis = now() + duration.toMillis();
    while (timerQueue.getNextDeadline() <= endMillis) {
      now.set(Math.max(now(), timerQueue.getNextDeadline()));
      timerQueue.runNextTask();
    }
    now.set(endMillis);
  }

  public boolean hasTasks() {
    return timerQueue.getNextDeadline() != Long.MAX_VALUE;
  }
}
