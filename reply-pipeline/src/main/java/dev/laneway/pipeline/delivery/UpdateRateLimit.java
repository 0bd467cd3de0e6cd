package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.limit.TokenBucket;
import dev.laneway.plugin.channel.Rate;
import org.jspecify.annotations.Nullable;

/**
 * An account-wide rate limit on edits or on draft updates. It is independent of the limits on
 * sends, so exhausting or pausing it delays no reply.
 */
final class UpdateRateLimit {
  private final SendRateLimit usage = new SendRateLimit();

  /** Orders the waiting previews. It is separate, so a reservation takes no token from a reply. */
  private final TokenBucket reservations = new TokenBucket();

  /** Returns the earliest time at which a call is within {@code rate} and any Retry-After. */
  long getAvailableAt(Rate rate) {
    return Math.max(usage.getReplyAvailableAt(rate), getPausedUntil());
  }

  void acquire(Rate rate, long now) {
    usage.reserveForReply(rate, now);
  }

  long getPausedUntil() {
    return usage.getPausedUntil();
  }

  void pauseUntil(long time) {
    usage.pauseUntil(time);
  }

  /** One preview's position in the FIFO queue of this limit. */
  final class Reservation {
    private @Nullable Long usableAt;

    /**
     * Returns true if this reservation is due, and otherwise registers its time with {@code timer}.
     *
     * @param previewRate the part of {@code rate} that previews may use
     */
    boolean isDue(Rate rate, Rate previewRate, DeadlineTimer timer) {
      if (usableAt == null) {
        usableAt = reservations.getAvailableAt(previewRate.burst(), previewRate.interval());
        reservations.acquire(previewRate.interval(), timer.now());
      }
      return timer.checkDeadline(Math.max(usableAt, getAvailableAt(rate)));
    }

    void consume(Rate rate, long now) {
      usableAt = null;
      acquire(rate, now);
    }
  }
}
