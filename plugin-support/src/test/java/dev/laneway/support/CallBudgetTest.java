package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class CallBudgetTest {
  private static final class ManualTime implements Time {
    private Instant now = Instant.EPOCH;

    @Override
    public Instant instant() {
      return now;
    }

    @Override
    public void sleep(Duration duration) {
      now = now.plus(duration);
    }
  }

  private final ManualTime time = new ManualTime();
  private final CallBudget budget = new CallBudget(time, new Rate(5, Duration.ofSeconds(1)));

  @Test
  void acquire_beyondBurst_waitsOneIntervalPerCall() throws InterruptedException {
    for (int index = 0; index < 12; index++) {
      budget.acquire();
    }

    assertThat(time.instant()).isEqualTo(Instant.ofEpochSecond(7));
    assertThat(budget.tryAcquire()).isFalse();
  }

  @Test
  void recordCall_beyondBurst_postponesCapacity() throws InterruptedException {
    IntStream.range(0, 8).forEach(_ -> budget.recordCall());
    budget.awaitCapacity();

    assertThat(time.instant()).isEqualTo(Instant.ofEpochSecond(4));
    assertThat(budget.tryAcquire()).isTrue();
  }
}
