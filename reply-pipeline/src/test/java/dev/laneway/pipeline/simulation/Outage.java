package dev.laneway.pipeline.simulation;

import java.time.Duration;
import java.util.List;

/** An interval in which the provider fails every call. */
record Outage(Type type, long startMillis, long endMillis) {
  static final Outage NONE = new Outage(Type.ERRORS, 0, 0);
  static final Duration RETRY_AFTER = Duration.ofSeconds(7);

  enum Type {
    ERRORS,
    RETRY_AFTER,
    HANGS,
    INTERRUPTED_STREAMS
  }

  static Outage generate(SimulationContext context) {
    long startMillis = context.pickOne(0, 300, 1500);
    return new Outage(
        context.pickOne(List.of(Type.values())),
        startMillis,
        startMillis + context.pickOne(1000, 4000, 12_000, 40_000, 70_000));
  }

  boolean isActiveAt(long millis) {
    return millis >= startMillis && millis < endMillis;
  }
}
