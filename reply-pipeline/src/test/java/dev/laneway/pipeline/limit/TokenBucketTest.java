package dev.laneway.pipeline.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TokenBucketTest {
  private final TokenBucket bucket = new TokenBucket();

  @ParameterizedTest
  @CsvSource({"1, 0, 60000", "7, 0, 8572", "7, -5000, 3572", "90000, 0, 1"})
  void acquire_fullBucket_allowsCapacityThenWaitsOneInterval(
      int capacity, long nowMillis, long expectedAvailableAt) {
    Duration interval = Duration.ofMinutes(1).dividedBy(capacity);
    for (int i = 0; i < capacity; i++) {
      assertThat(bucket.getAvailableAt(capacity, interval)).isLessThanOrEqualTo(nowMillis);
      bucket.acquire(interval, nowMillis);
    }

    assertThat(bucket.getAvailableAt(capacity, interval)).isEqualTo(expectedAvailableAt);
  }

  @Test
  void acquire_afterIdleTime_doesNotAccumulateBeyondCapacity() {
    Duration interval = Duration.ofSeconds(1);
    bucket.acquire(interval, 0);

    bucket.acquire(interval, 60_000);
    bucket.acquire(interval, 60_000);

    assertThat(bucket.getAvailableAt(2, interval)).isEqualTo(61_000);
    assertThat(bucket.getFullAt()).isEqualTo(62_000);
  }

  @Test
  void refund_restoresToken() {
    Duration interval = Duration.ofSeconds(1);
    bucket.acquire(interval, 0);

    bucket.refund(interval);

    assertThat(bucket.getAvailableAt(1, interval)).isZero();
  }
}
