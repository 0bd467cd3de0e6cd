package dev.laneway.testkit;

import dev.laneway.plugin.Time;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** The system clock, with a wall-clock offset that a test can increase. */
final class OffsetTime implements Time {
  private final Time system = Time.system();
  private final AtomicLong offsetMillis = new AtomicLong();

  void advance(Duration duration) {
    offsetMillis.addAndGet(duration.toMillis());
  }

  @Override
  public Instant instant() {
    return system.instant().plusMillis(offsetMillis.get());
  }

  @Override
  public InstantSource steady() {
    return system.steady();
  }

  @Override
  public void sleep(Duration duration) throws InterruptedException {
    system.sleep(duration);
  }
}
