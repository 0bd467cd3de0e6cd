package dev.laneway.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Polls for conditions that depend on real I/O, every 5 ms with a timeout of 20 seconds. */
public final class Polling {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  private Polling() {}

  public static void waitUntil(String description, Callable<Boolean> condition) {
    newConditionFactory().alias(description).until(condition);
  }

  public static void waitUntilAsserted(ThrowingRunnable assertion) {
    newConditionFactory().untilAsserted(assertion);
  }

  /** Fails if {@code condition} becomes false within 150 ms. */
  public static void assertRemainsTrue(String description, Callable<Boolean> condition) {
    newConditionFactory()
        .alias(description)
        .failFast(description + " did not hold", () -> !condition.call())
        .during(Duration.ofMillis(150))
        .until(condition);
  }

  private static ConditionFactory newConditionFactory() {
    return Awaitility.await()
        .atMost(TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval(POLL_INTERVAL)
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }
}
