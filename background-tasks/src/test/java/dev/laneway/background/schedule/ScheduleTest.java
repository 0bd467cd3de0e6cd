package dev.laneway.background.schedule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.background.support.RequestRejectedException;
import dev.laneway.store.model.Schedule;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ScheduleTest {
  private static final ZoneId ROME = ZoneId.of("Europe/Rome");
  private static final Instant NOW = Instant.parse("2030-01-07T09:00:00Z");

  private static String formatNextTimes(String cron, String from) throws RequestRejectedException {
    Instant start = ZonedDateTime.parse(from).toInstant();
    Schedule schedule = Schedules.parse("", "", cron, ROME, start);
    return Stream.iterate(start, time -> Schedules.findNextTime(schedule, time).orElseThrow())
        .skip(1)
        .limit(3)
        .map(time -> time.atZone(ROME).toOffsetDateTime().toString().substring(5))
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *      | 2030-03-30T00:00+01:00 | 03-30T02:30+01:00 03-31T03:30+02:00 04-01T02:30+02:00
          30 2 * * *      | 2030-10-26T00:00+02:00 | 10-26T02:30+02:00 10-27T02:30+02:00 10-28T02:30+01:00
          30 2 * * *      | 2030-10-27T02:10+01:00 | 10-28T02:30+01:00 10-29T02:30+01:00 10-30T02:30+01:00
          30 * * * *      | 2030-10-27T02:00+02:00 | 10-27T02:30+02:00 10-27T02:30+01:00 10-27T03:30+01:00
          30 * * * *      | 2030-03-31T01:00+01:00 | 03-31T01:30+01:00 03-31T03:30+02:00 03-31T04:30+02:00
          0  9 * * mon-fri | 2030-01-10T09:00+01:00 | 01-11T09:00+01:00 01-14T09:00+01:00 01-15T09:00+01:00
          0 9 1 * 7       | 2030-01-26T09:00+01:00 | 01-27T09:00+01:00 02-01T09:00+01:00 02-03T09:00+01:00
          @Monthly        | 2030-01-10T09:00+01:00 | 02-01T00:00+01:00 03-01T00:00+01:00 04-01T00:00+02:00
          """)
  void findNextTime_cronExpression_handlesDaylightSaving(String cron, String from, String expected)
      throws RequestRejectedException {
    assertThat(formatNextTimes(cron, from)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "20m, 2030-01-07T09:20:00Z",
    "in 1.5 h, 2030-01-07T10:30:00Z",
    "9:00, 2030-01-08T08:00:00Z",
    "10:01, 2030-01-07T09:01:00Z",
    "2030-07-01 09:00, 2030-07-01T07:00:00Z",
    "2030-07-01T09:00:00-04:00, 2030-07-01T13:00:00Z"
  })
  void parse_atValue_resolvesInstant(String at, Instant expected) throws RequestRejectedException {
    assertThat(Schedules.findNextTime(Schedules.parse(at, "", "", ROME, NOW), NOW))
        .contains(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', '', exactly one",
    "1h, 1h, '', exactly one",
    "9, '', '', at must be",
    "2030-02-30T09:00, '', '', at must be",
    "2029-01-01T09:00, '', '', has passed",
    "'', 5, '', every must be",
    "'', 0s, '', every must be",
    "'', '', * * * *, five",
    "'', '', 61 * * * *, not valid",
    "'', '', */0 * * * *, not valid",
    "'', '', 0 0 30 2 *, no day"
  })
  void parse_invalidSchedule_explainsError(String at, String every, String cron, String message) {
    assertThatThrownBy(() -> Schedules.parse(at, every, cron, ROME, NOW))
        .isInstanceOf(RequestRejectedException.class)
        .hasMessageContaining(message);
  }
}
