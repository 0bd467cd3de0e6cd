package dev.laneway.pipeline.account;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.plugin.channel.RoomLayout;
import java.time.Duration;
import java.util.Optional;

/**
 * The values that a plugin returned when its account connected. A transaction reads them instead of
 * calling plugin code.
 *
 * @param capabilities empty if the channel has no outlet
 * @param accountRate empty if the channel has no outlet
 */
public record ChannelTraits(
    String configKey,
    RoomLayout roomLayout,
    Optional<Duration> defaultDebounce,
    boolean usesServerAuthentication,
    Optional<Capabilities> capabilities,
    Optional<Rate> accountRate,
    StreamingLimits streamingLimits,
    Duration commentTimeout,
    boolean hasButtons) {
  public ChannelTraits {
    requireNonNull(commentTimeout, "Channel.getCommentTimeout() returned null");
    requireNonNull(roomLayout, "ChannelPlugin.roomLayout() returned null");
    requireNonNull(defaultDebounce, "ChannelPlugin.defaultDebounce() returned null");
  }

  /** Calls plugin code, so it must not run in a transaction. */
  public static ChannelTraits read(ChannelPlugin<?> plugin, Channel channel) {
    return new ChannelTraits(
        plugin.getConfigKey(),
        plugin.roomLayout(),
        plugin.defaultDebounce(),
        plugin.usesServerAuthentication(),
        channel
            .outlet()
            .map(outlet ->
                requireNonNull(outlet.capabilities(), "Outlet.capabilities() returned null")),
        channel
            .outlet()
            .map(outlet ->
                requireNonNull(outlet.accountRate(), "Outlet.accountRate() returned null")),
        channel.outlet().map(StreamingLimits::read).orElse(StreamingLimits.NONE),
        channel.getCommentTimeout(),
        channel.outlet().flatMap(Outlet::buttons).isPresent());
  }
}
