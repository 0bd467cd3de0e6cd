package dev.laneway.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Health;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReconnectorTest implements Health, Time {
  private final List<String> reports = new CopyOnWriteArrayList<>();
  private final List<Duration> delays = new CopyOnWriteArrayList<>();

  @Override
  public void alive() {
    reports.add("alive");
  }

  @Override
  public void failing(String problem, String remediation) {
    reports.add(problem + "/" + remediation);
  }

  @Override
  public Instant instant() {
    return Instant.EPOCH;
  }

  @Override
  public void sleep(Duration duration) {
    delays.add(duration);
  }

  @Test
  void start_repeatedFailures_reconnectsAndResetsBackoffWhenAlive() throws InterruptedException {
    AtomicInteger attemptCount = new AtomicInteger();
    CountDownLatch connected = new CountDownLatch(1);
    Reconnector.Connection connection =
        onAlive -> {
          switch (attemptCount.incrementAndGet()) {
            case 1 -> throw new IOException("reset");
            case 2 -> throw new IllegalStateException("bug");
            case 3 -> throw new ConnectionProblem("token", "renew", Duration.ofHours(1));
            case 4 -> onAlive.run();
            default -> {
              connected.countDown();
              new CountDownLatch(1).await();
            }
          }
        };
    try (Reconnector reconnector =
        new Reconnector("test", this, this, Backoff.RECONNECT, connection)) {
      reconnector.start();
      connected.await();
    }

    assertThat(reports).containsExactly("reset/", "bug/", "token/renew", "alive");
    assertThat(delays).hasSize(4);
    assertThat(delays.get(1)).isGreaterThan(Backoff.RECONNECT.first());
    assertThat(delays.get(2)).isEqualTo(Duration.ofHours(1));
    assertThat(delays.get(3)).isLessThanOrEqualTo(Backoff.RECONNECT.first());
  }
}
