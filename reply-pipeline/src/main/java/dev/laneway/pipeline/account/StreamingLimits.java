package dev.laneway.pipeline.account;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.util.Optional;

/**
 * An outlet's rate limits on edits and drafts.
 *
 * @param editRate empty if edits share the limits of sends
 * @param drafts empty if the platform has no drafts
 */
public record StreamingLimits(Optional<Rate> editRate, Optional<DraftLimits> drafts) {
  static final StreamingLimits NONE = new StreamingLimits(Optional.empty(), Optional.empty());

  /** The minimum interval between one draft's updates, and the account-wide rate of updates. */
  public record DraftLimits(Duration interval, Rate rate) {
    public DraftLimits {
      requireNonNull(interval, "DraftOutlet.getUpdateInterval() returned null");
      requireNonNull(rate, "DraftOutlet.getUpdateRate() returned null");
    }
  }

  /** Calls plugin code, so it must not run in a transaction. */
  public static StreamingLimits read(Outlet outlet) {
    return new StreamingLimits(
        requireNonNull(outlet.editRate(), "Outlet.editRate() returned null"),
        requireNonNull(outlet.drafts(), "Outlet.drafts() returned null")
            .map(drafts -> new DraftLimits(drafts.getUpdateInterval(), drafts.getUpdateRate())));
  }
}
