package dev.laneway.runtime.why;

import dev.laneway.plugin.text.Excerpts;
import java.time.Duration;
import java.time.Instant;

/** Formats durations, counts and sender names for reports. */
public final class TextFormats {
  private TextFormats() {}

  /** Formats {@code duration} with at most two units: 40 ms, 2.5 s, 3 min 10 s. */
  public static String formatDuration(Duration duration) {
    long millis = Math.max(0, duration.toMillis());
    if (millis < 1000) {
      return millis + " ms";
    }
    if (duration.toMinutes() == 0) {
      return millis / 1000 + "." + millis % 1000 / 100 + " s";
    }
    if (duration.toHours() == 0) {
      return duration.toMinutes() + " min " + duration.toSecondsPart() + " s";
    }
    return duration.toDays() == 0
        ? duration.toHours() + " h " + duration.toMinutesPart() + " min"
        : duration.toDays() + " d " + duration.toHoursPart() + " h";
  }

  public static String formatDuration(Instant from, Instant to) {
    return formatDuration(Duration.between(from, to));
  }

  /** Formats {@code count} with {@code noun}, appending "s" unless the count is 1. */
  public static String formatCount(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Formats a sender with their id, so that a display name cannot impersonate another sender. */
  public static String formatSender(String name, String senderId) {
    return name.isBlank() ? senderId : Excerpts.truncateToLine(name, 40) + " (" + senderId + ")";
  }

  static String toSentence(String clause) {
    return clause.endsWith(".") ? clause : clause + ".";
  }
}
