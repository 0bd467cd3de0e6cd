package dev.laneway.slack;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Suppresses optional API calls for a period after a failure. */
final class Cooldown {
  private final InstantSource clock;
  private volatile Instant endTime = Instant.MIN;

  Cooldown(InstantSource clock) {
    this.clock = clock;
  }

  boolean isExpired() {
    return !clock.instant().isBefore(endTime);
  }

  void start(Duration duration) {
    endTime = clock.instant().plus(duration);
  }
}
