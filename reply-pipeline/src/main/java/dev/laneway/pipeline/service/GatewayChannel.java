package dev.laneway.pipeline.service;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.store.model.AccountId;
import java.time.Duration;
import java.util.Optional;

/** The channel of the gateway's own accounts. It has no settings, connection or outlet. */
record GatewayChannel() implements ChannelPlugin<GatewayChannel>, Channel {
  @Override
  public String id() {
    return AccountId.GATEWAY_CHANNEL;
  }

  @Override
  public Class<GatewayChannel> configType() {
    return GatewayChannel.class;
  }

  @Override
  public Channel create(GatewayChannel config, ChannelContext context) {
    return this;
  }

  @Override
  public boolean usesServerAuthentication() {
    return true;
  }

  @Override
  public Optional<Duration> defaultDebounce() {
    return Optional.of(Duration.ZERO);
  }

  @Override
  public void start() {}

  @Override
  public Optional<Outlet> outlet() {
    return Optional.empty();
  }

  @Override
  public void close() {}
}
