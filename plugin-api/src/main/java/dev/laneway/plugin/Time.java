package dev.laneway.plugin;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * The injected clock. Plugins read the time and sleep through it, so that tests can substitute a
 * fake.
 */
public interface Time extends InstantSource {
  /** Blocks the calling thread for {@code duration}. */
  void sleep(Duration duration) throws InterruptedException;

  /**
   * Returns a monotonic clock for timeouts and delays, unaffected by changes to the system time.
   * Only the difference between two of its instants is meaningful. The default returns {@code
   * this}.
   */
  default InstantSource steady() {
    return this;
  }

  /** Returns the system clock. */
  static Time system() {
    return new Time() {
      private final long startNanos = System.nanoTime();
      private final Instant startInstant = Instant.now();

      @Override
      public InstantSource steady() {
        return () -> startInstant.plusNanos(System.nanoTime() - startNanos);
      }

      @Override
      public Instant instant() {
        return Instant.now();
      }

      @Override
      public void sleep(Duration duration) throws InterruptedException {
        Thread.sleep(duration);
      }
    };
  }
}
