package dev.laneway.testkit;

import dev.laneway.plugin.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A clock that runs {@code speedFactor} times faster than real time, for tests that also perform
 * real I/O.
 */
public final class FastTime implements Time {
  private final Instant startInstant = Instant.now();
  private final long startNanos = System.nanoTime();
  private final int speedFactor;
  private final List<Duration> sleeps = new CopyOnWriteArrayList<>();

  public FastTime(int speedFactor) {
    this.speedFactor = speedFactor;
  }

  @Override
  public Instant instant() {
    return startInstant.plusNanos((System.nanoTime() - startNanos) * speedFactor);
  }

  @Override
  public void sleep(Duration duration) throws InterruptedException {
    sleeps.add(duration);
    Thread.sleep(duration.dividedBy(speedFactor));
  }

  /** Returns the duration of each {@link #sleep} call, in order. */
  public List<Duration> sleeps() {
    return List.copyOf(sleeps);
  }
}
