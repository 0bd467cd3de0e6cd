package dev.laneway.external;

import dev.laneway.plugin.Time;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that the test advances manually. Each advance ends one sleep. */
final class SteppedTime implements Time {
  private final Semaphore moves = new Semaphore(0);
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

  void advance(Duration duration) {
    now.updateAndGet(instant -> instant.plus(duration));
    moves.release();
  }

  @Override
  public Instant instant() {
    return now.get();
  }

  @Override
  public void sleep(Duration duration) throws InterruptedException {
    moves.acquire();
  }
}
