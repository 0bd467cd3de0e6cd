package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
  private final Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));

  @ParameterizedTest
  @CsvSource({"1, 1000", "2, 2000", "5, 16000", "6, 30000", "2147483647, 30000"})
  void delay_consecutiveFailures_doublesToMaximumWithJitter(int failureCount, long maxMillis) {
    Random random = new Random(1);
    List<Long> delays =
        Stream.generate(() -> backoff.delay(failureCount, random).toMillis()).limit(50).toList();

    assertThat(delays).allMatch(delay -> delay >= maxMillis * 3 / 4 && delay <= maxMillis);
    assertThat(Set.copyOf(delays)).hasSizeGreaterThan(25);
  }
}
