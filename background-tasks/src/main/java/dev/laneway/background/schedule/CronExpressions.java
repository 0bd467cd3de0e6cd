package dev.laneway.background.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.laneway.background.support.RequestRejectedException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Evaluates five-field cron expressions, with daylight saving transitions. */
final class CronExpressions {
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
  private static final int MAX_LENGTH = 200;
  private static final Map<String, String> MACROS =
      Map.of(
          "@hourly",
          "0 * * * *",
          "@daily",
          "0 0 * * *",
          "@weekly",
          "0 0 * * 0",
          "@monthly",
          "0 0 1 * *",
          "@yearly",
          "0 0 1 1 *");

  private CronExpressions() {}

  /** Validates {@code text}, and returns it with macros expanded and whitespace collapsed. */
  static String normalize(String text) throws RequestRejectedException {
    String collapsed = text.replaceAll("(?U)\\s+", " ").strip();
    String expression = MACROS.getOrDefault(collapsed.toLowerCase(Locale.ROOT), collapsed);
    if (expression.length() > MAX_LENGTH || expression.split(" ", -1).length != 5) {
      throw new RequestRejectedException(
          "cron needs five short fields (minute, hour, day, month, weekday), such as \"0 9 * *"
              + " MON-FRI\"");
    }
    try {
      findNextTime(expression, ZoneOffset.UTC, Instant.EPOCH);
    } catch (RuntimeException e) {
      throw new RequestRejectedException("cron is not valid: " + e.getMessage());
    }
    return expression;
  }

  /**
   * Returns the first match after {@code instant}. An expression whose hour field is {@code *}
   * follows elapsed time. Any other follows local time: a time in a daylight saving gap is shifted
   * by the gap, and a time in an overlap matches once.
   */
  static Optional<Instant> findNextTime(String expression, ZoneId zone, Instant instant) {
    ExecutionTime executionTime = ExecutionTime.forCron(PARSER.parse(expression));
    ZonedDateTime now = instant.truncatedTo(ChronoUnit.MINUTES).atZone(zone);
    if (expression.split(" ", -1)[1].equals("*")) {
      return executionTime.nextExecution(now).map(ZonedDateTime::toInstant);
    }
    return Stream.iterate(
            executionTime.nextExecution(now.withZoneSameLocal(ZoneOffset.UTC)),
            Optional::isPresent,
            localTime -> localTime.flatMap(executionTime::nextExecution))
        .map(localTime -> localTime.orElseThrow().toLocalDateTime().atZone(zone).toInstant())
        .filter(instant::isBefore)
        .findFirst();
  }
}
