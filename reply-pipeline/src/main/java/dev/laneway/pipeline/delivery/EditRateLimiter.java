package dev.laneway.pipeline.delivery;

import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.util.function.BooleanSupplier;

/**
 * Applies the account's {@link Outlet#editRate} to one chat. It permits every call if the platform
 * has no such limit.
 */
final class EditRateLimiter {
  private final DeadlineTimer timer;
  private final UpdateRateLimit limit;
  private final UpdateRateLimit.Reservation reservation;

  EditRateLimiter(DeadlineTimer timer, UpdateRateLimit limit) {
    this.timer = timer;
    this.limit = limit;
    this.reservation = limit.new Reservation();
  }

  /**
   * Takes a token for a preview's edit if {@code otherLimits} also grants one. Previews use half of
   * the burst and 75% of the rate, which leaves the rest for replies.
   */
  boolean tryAcquireForPreview(ConfiguredOutlet outlet, BooleanSupplier otherLimits) {
    Rate rate = outlet.getEditRate();
    var previewRate =
        new Rate(Math.ceilDiv(rate.burst(), 2), rate.interval().multipliedBy(4).dividedBy(3));
    if (!reservation.isDue(rate, previewRate, timer) || !otherLimits.getAsBoolean()) {
      return false;
    }
    reservation.consume(rate, timer.now());
    return true;
  }

  /** Returns true if a reply can be delivered as an edit without waiting. */
  boolean isAvailableForReply(ConfiguredOutlet outlet) {
    return limit.getAvailableAt(outlet.getEditRate()) <= timer.now();
  }

  void acquireForReply(ConfiguredOutlet outlet) {
    limit.acquire(outlet.getEditRate(), timer.now());
  }

  boolean isPaused() {
    return !timer.checkDeadline(limit.getPausedUntil());
  }

  void applyRetryAfter(Failure.RateLimited limited) {
    limit.pauseUntil(timer.now() + ChatRateLimiter.getPauseMillis(limited));
  }
}
