package dev.laneway.store.model;

import java.time.Instant;

/**
 * When a job fires.
 *
 * @param value an instant for {@code AT}, a duration for {@code EVERY}, an expression for {@code
 *     CRON}
 * @param timeZone the id of the zone in which times are evaluated and shown
 * @param createdAt the time from which {@code EVERY} counts
 */
public record Schedule(Kind kind, String value, String timeZone, Instant createdAt) {
  /** The type of schedule. */
  public enum Kind {
    AT,
    EVERY,
    CRON
  }
}
