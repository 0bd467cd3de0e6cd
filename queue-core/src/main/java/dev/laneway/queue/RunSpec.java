package dev.laneway.queue;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The options of the run that a message starts.
 *
 * @param lanes the lanes in which the run needs a permit, in acquisition order; runs that share
 *     lanes must use the same order
 * @param timeout the maximum duration of the run; null for no limit
 */
public record RunSpec(List<String> lanes, Steering steering, @Nullable Duration timeout) {
  public static final RunSpec MAIN = new RunSpec(List.of("main"), Steering.AT_ONCE, null);

  public RunSpec {
    lanes = List.copyOf(lanes);
    if (Set.copyOf(lanes).size() < lanes.size()) {
      throw new IllegalArgumentException("lanes must not contain duplicates, got " + lanes);
    }
    if (timeout != null) {
      TimerQueue.checkDelay("timeout", timeout);
    }
  }

  /** When steering messages are offered to the run. */
  public enum Steering {
    NEVER,
    AT_ONCE,
    AFTER_QUIET_WINDOW
  }
}
