package dev.laneway.support.intake;

import dev.laneway.plugin.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

/** A clock whose {@link #sleep} blocks until the test calls {@link #releaseOneSleep}. */
final class BlockingTime implements Time {
  final List<Duration> requestedSleeps = new CopyOnWriteArrayList<>();
  private final Semaphore wakeUpPermits = new Semaphore(0);

  void releaseOneSleep() {
    wakeUpPermits.release();
  }

  @Override
  public Instant instant() {
    return Instant.EPOCH;
  }

  @Override
  public void sleep(Duration duration) throws InterruptedException {
    requestedSleeps.add(duration);
    wakeUpPermits.acquire();
  }
}
