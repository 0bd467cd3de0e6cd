package dev.laneway.plugin.channel;

import java.time.Duration;

/**
 * A token bucket with capacity {@code burst} that gains one token every {@code interval}.
 *
 * @param perMinute an additional limit on calls in any 60-second window; 0 for none
 */
public record Rate(int burst, Duration interval, int perMinute) {
  public Rate(int burst, Duration interval) {
    this(burst, interval, 0);
  }
}
