package dev.laneway.support;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.time.Instant;

/** A token bucket for platform calls that the gateway's outbox does not schedule. Thread-safe. */
public final class CallBudget {
  private final Time time;
  private final Rate rate;

  /** The time at which the bucket is full. */
  private Instant refilledAt = Instant.EPOCH;

  public CallBudget(Time time, Rate rate) {
    this.time = time;
    this.rate = rate;
  }

  /** Takes a token if one is available. */
  public synchronized boolean tryAcquire() {
    if (getDelay().isPositive()) {
      return false;
    }
    recordCall();
    return true;
  }

  /** Blocks until it has taken a token. */
  public void acquire() throws InterruptedException {
    while (!tryAcquire()) {
      awaitCapacity();
    }
  }

  /** Takes a token even if none is available, which postpones the next one. */
  public synchronized void recordCall() {
    Instant now = time.steady().instant();
    refilledAt = (refilledAt.isAfter(now) ? refilledAt : now).plus(rate.interval());
  }

  /** Blocks until a token is available, without taking it. */
  public void awaitCapacity() throws InterruptedException {
    for (Duration delay = getDelay(); delay.isPositive(); delay = getDelay()) {
      time.sleep(delay);
    }
  }

  private synchronized Duration getDelay() {
    return Duration.between(time.steady().instant(), refilledAt)
        .minus(rate.interval().multipliedBy(rate.burst() - 1L));
  }
}
