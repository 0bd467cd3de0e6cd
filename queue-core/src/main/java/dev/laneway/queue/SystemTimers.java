package dev.laneway.queue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Timers on {@link System#nanoTime}. Tasks run under the queue's lock, on a virtual thread that
 * exits when none is scheduled. Callers must hold that lock to schedule or cancel a task.
 */
final class SystemTimers implements Timers {
  private static final long NO_DEADLINE = Long.MAX_VALUE;

  private final TimerQueue timerQueue = new TimerQueue(SystemTimers::readMonotonicMillis);
  private final DeferringLock lock;
  private @Nullable Thread thread;
  private long wakeUpMillis = NO_DEADLINE;

  SystemTimers(DeferringLock lock) {
    this.lock = lock;
  }

  private static long readMonotonicMillis() {
    return System.nanoTime() / 1_000_000;
  }

  @Override
  public long now() {
    return timerQueue.now();
  }

  @Override
  public Timer schedule(long delayMillis, Runnable task) {
    Timer timer = timerQueue.schedule(delayMillis, task);
    if (thread == null) {
      thread = Thread.ofVirtual().name("queue-timers").start(this::runTimerLoop);
    } else if (timerQueue.getNextDeadline() < wakeUpMillis) {
      LockSupport.unpark(thread);
    }
    wakeUpMillis = Math.min(wakeUpMillis, timerQueue.getNextDeadline());
    return timer;
  }

  private void runTimerLoop() {
    for (long deadline = runDueTask(); deadline != NO_DEADLINE; deadline = runDueTask()) {
      // Clear any interrupt from a future's callback, which would prevent parking.
      var _ = Thread.interrupted();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(deadline - now()));
    }
  }

  /**
   * Runs a task if one is due, and returns the next wake-up time. After a task that is the current
   * time, because its callbacks may park and consume the unpark permit of a newly scheduled timer.
   */
  private long runDueTask() {
    return lock.callLocked(() -> {
      wakeUpMillis = timerQueue.runNextTask() ? now() : timerQueue.getNextDeadline();
      if (wakeUpMillis == NO_DEADLINE) {
        thread = null;
      }
      return wakeUpMillis;
    });
  }
}
