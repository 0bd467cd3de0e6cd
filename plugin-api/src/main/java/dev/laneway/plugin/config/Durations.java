package dev.laneway.plugin.config;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats durations such as {@code 500}, {@code 0.5s} and {@code 2 m}. */
public final class Durations {
  private static final Pattern DURATION_PATTERN =
      Pattern.compile(
          "(\\d{1,12}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\s*(ms|s|m|h|d)?", Pattern.CASE_INSENSITIVE);

  private enum Unit {
    D(86_400_000),
    H(3_600_000),
    M(60_000),
    S(1000),
    MS(1);

    final long millis;

    Unit(long millis) {
      this.millis = millis;
    }
  }

  private static final BigDecimal MAX_MILLIS = BigDecimal.valueOf(Unit.D.millis * 36_500);

  private Durations() {}

  /**
   * Parses a duration of at most 100 years, rounded to milliseconds. The default unit is
   * milliseconds.
   */
  public static Optional<Duration> parse(String text) {
    Matcher matcher = DURATION_PATTERN.matcher(text.strip());
    if (!matcher.matches()) {
      return Optional.empty();
    }
    Unit unit = Unit.valueOf(requireNonNullElse(matcher.group(2), "ms").toUpperCase(Locale.ROOT));
    BigDecimal millis = new BigDecimal(matcher.group(1)).multiply(BigDecimal.valueOf(unit.millis));
    return millis.compareTo(MAX_MILLIS) > 0
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(millis.setScale(0, RoundingMode.HALF_UP).longValue()));
  }

  /** Formats {@code duration} in the largest unit that gives an integer value. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    for (Unit unit : Unit.values()) {
      if (millis >= unit.millis && millis % unit.millis == 0) {
        return millis / unit.millis + unit.name().toLowerCase(Locale.ROOT);
      }
    }
    return millis + "ms";
  }
}
