package dev.laneway.background.schedule;

import dev.laneway.background.config.CronConfig;
import dev.laneway.background.config.TimeZoneParser;
import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.plugin.config.Durations;
import dev.laneway.store.model.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses and evaluates job schedules. */
public final class Schedules {
  private static final Pattern TIME_PATTERN = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)");
  private static final Pattern DATE_TIME_PATTERN = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[Tt ].*");

  private Schedules() {}

  /**
   * Parses a schedule. Exactly one of {@code at}, {@code every} and {@code cron} must be non-blank.
   */
  public static Schedule parse(String at, String every, String cron, ZoneId zone, Instant now)
      throws RequestRejectedException {
    if (Stream.of(at, every, cron).filter(text -> !text.isBlank()).count() != 1) {
      throw new RequestRejectedException("give exactly one of at, every and cron");
    }
    Schedule schedule;
    if (!at.isBlank()) {
      schedule =
          new Schedule(
              Schedule.Kind.AT,
              parseInstant(at.strip(), now.atZone(zone)).toString(),
              zone.getId(),
              now);
    } else if (!every.isBlank()) {
      Duration period =
          parseDuration(every)
              .filter(duration -> duration.toSeconds() >= 1)
              .orElseThrow(() ->
                  new RequestRejectedException(
                      "every must be a duration of 1s or more, such as 30m, 2h or 1d"));
      schedule = new Schedule(Schedule.Kind.EVERY, Durations.format(period), zone.getId(), now);
    } else {
      schedule =
          new Schedule(Schedule.Kind.CRON, CronExpressions.normalize(cron), zone.getId(), now);
    }
    if (findNextTime(schedule, now).isEmpty()) {
      throw new RequestRejectedException(
          schedule.kind() == Schedule.Kind.AT
              ? "that time has passed: it is now " + formatTime(schedule, now)
              : "that expression names no day that exists");
    }
    return schedule;
  }

  /** Parses a time zone id. A blank {@code name} selects {@code cron.timezone}. */
  public static ZoneId parseZone(String name, CronConfig config) throws RequestRejectedException {
    try {
      return name.isBlank() ? config.getZone() : TimeZoneParser.parse(name);
    } catch (IllegalArgumentException e) {
      throw new RequestRejectedException(String.valueOf(e.getMessage()));
    }
  }

  /** Requires a unit, because a bare number would be parsed as milliseconds. */
  private static Optional<Duration> parseDuration(String text) {
    return text.strip().matches(".*\\p{Alpha}") ? Durations.parse(text) : Optional.empty();
  }

  private static Instant parseInstant(String text, ZonedDateTime now)
      throws RequestRejectedException {
    Optional<Duration> delay = parseDuration(text.replaceFirst("^(\\+|in )", ""));
    if (delay.isPresent()) {
      return now.toInstant().plus(delay.get());
    }
    Matcher matcher = TIME_PATTERN.matcher(text);
    if (matcher.matches()) {
      LocalDateTime today =
          now.toLocalDate()
              .atTime(Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2)));
      return (today.atZone(now.getZone()).isAfter(now) ? today : today.plusDays(1))
          .atZone(now.getZone())
          .toInstant();
    }
    var syntaxError =
        new RequestRejectedException(
            "at must be a delay such as 20m, a time such as 09:00, or a date such as"
                + " 2030-01-31T09:00");
    if (!DATE_TIME_PATTERN.matcher(text).matches()) {
      throw syntaxError;
    }
    try {
      TemporalAccessor parsed =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.replaceFirst(" ", "T"), ZonedDateTime::from, LocalDateTime::from);
      return Instant.from(
          parsed instanceof LocalDateTime local ? local.atZone(now.getZone()) : parsed);
    } catch (DateTimeParseException _) {
      throw syntaxError;
    }
  }

  /** Returns the first fire time after {@code instant}; empty if there is none. */
  public static Optional<Instant> findNextTime(Schedule schedule, Instant instant) {
    return switch (schedule.kind()) {
      case AT -> Optional.of(Instant.parse(schedule.value())).filter(instant::isBefore);
      case EVERY -> {
        long period = Durations.parse(schedule.value()).orElseThrow().toMillis();
        long start = schedule.createdAt().toEpochMilli();
        yield Optional.of(
            Instant.ofEpochMilli(
                start + (Math.floorDiv(instant.toEpochMilli() - start, period) + 1) * period));
      }
      case CRON ->
          CronExpressions.findNextTime(schedule.value(), ZoneId.of(schedule.timeZone()), instant);
    };
  }

  /** Returns false if a stored value or time zone cannot be evaluated. */
  static boolean isValid(Schedule schedule) {
    try {
      findNextTime(schedule, Instant.EPOCH).ifPresent(time -> formatTime(schedule, time));
      return true;
    } catch (RuntimeException _) {
      return false;
    }
  }

  static String describe(Schedule schedule) {
    return switch (schedule.kind()) {
      case AT -> "once";
      case EVERY -> "every " + schedule.value();
      case CRON -> "cron " + schedule.value();
    };
  }

  /** Formats {@code instant} in the schedule's time zone. */
  static String formatTime(Schedule schedule, Instant instant) {
    return DateTimeFormatter.ofPattern("EEE uuuu-MM-dd HH:mm:ss VV", Locale.ENGLISH)
        .format(instant.atZone(ZoneId.of(schedule.timeZone())));
  }
}
