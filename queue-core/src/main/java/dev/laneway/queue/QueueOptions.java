package dev.laneway.queue;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options that apply to all sessions.
 *
 * @param laneCaps the maximum number of concurrent runs by lane name; 1 for an unlisted lane
 * @param abortGrace how long an aborted run may keep its session and permits
 * @param watchdog null to disable the watchdog
 */
public record QueueOptions(
    Map<String, Integer> laneCaps, Duration abortGrace, @Nullable Thresholds watchdog) {
  public static final QueueOptions DEFAULTS =
      new QueueOptions(
          Map.of("main", 4, "subagent", 8),
          Duration.ofSeconds(5),
          new Thresholds(Duration.ofSeconds(120), Duration.ofSeconds(360)));

  public QueueOptions {
    TimerQueue.checkDelay("abortGrace", abortGrace);
    laneCaps = Map.copyOf(laneCaps);
    laneCaps.forEach((lane, cap) -> {
      if (cap < 1) {
        throw new IllegalArgumentException(
            "the cap of lane " + lane + " must be at least 1, got " + cap);
      }
    });
  }

  /**
   * The watchdog's timeouts.
   *
   * @param warn the run age at which reports begin, and the idle time at which a run counts as
   *     stalled
   * @param abort the idle time at which a run is aborted; raised to {@code warn} if it is lower
   */
  public record Thresholds(Duration warn, Duration abort) {
    public Thresholds {
      TimerQueue.checkDelay("warn", warn);
      TimerQueue.checkDelay("abort", abort);
      abort = abort.compareTo(warn) < 0 ? warn : abort;
    }
  }
}
