package dev.laneway.support.intake;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * Parses platform timestamps. A missing or malformed one is null, and does not fail its message.
 */
public final class PlatformTimestamps {
  private PlatformTimestamps() {}

  /** Parses decimal seconds since the epoch, such as {@code 1712000000.000200}. */
  public static @Nullable Instant parseEpochSeconds(String text) {
    try {
      return fromEpochMillis((long) (Double.parseDouble(text) * 1000));
    } catch (NumberFormatException _) {
      return null;
    }
  }

  /** Returns null unless {@code millis} is positive. */
  public static @Nullable Instant fromEpochMillis(long millis) {
    return millis > 0 ? Instant.ofEpochMilli(millis) : null;
  }

  /** Parses an ISO 8601 date and time with an offset. */
  public static @Nullable Instant parseIso(String text) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException _) {
      return null;
    }
  }
}
