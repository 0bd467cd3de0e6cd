package dev.laneway.queue;

import java.time.Duration;

/**
 * The queueing settings of one message.
 *
 * @param debounce the debounce interval that its arrival starts
 * @param cap the maximum number of pending messages, including this one
 */
public record QueueSettings(Mode mode, Duration debounce, int cap, DropPolicy drop) {
  /** Exempts a message from all caps: it is neither counted nor evicted. */
  public static final int UNCAPPED = Integer.MAX_VALUE;

  public static final QueueSettings DEFAULTS =
      new QueueSettings(Mode.STEER, Duration.ofMillis(500), 20, DropPolicy.SUMMARIZE);

  public QueueSettings {
    if (cap < 1) {
      throw new IllegalArgumentException("cap must be at least 1, got " + cap);
    }
    TimerQueue.checkDelay("debounce", debounce);
  }

  public QueueSettings withMode(Mode mode) {
    return new QueueSettings(mode, debounce, cap, drop);
  }
}
