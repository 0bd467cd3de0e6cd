package dev.laneway.bot;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.EmptyConfig;
import java.util.concurrent.CompletableFuture;

/** The plugin {@code other}, which exposes the context of its {@code channel}. */
record StubChannelPlugin(Channel channel, CompletableFuture<ChannelContext> context)
    implements ChannelPlugin<EmptyConfig> {
  StubChannelPlugin(Channel channel) {
    this(channel, new CompletableFuture<>());
  }

  @Override
  public String id() {
    return "other";
  }

  @Override
  public Class<EmptyConfig> configType() {
    return EmptyConfig.class;
  }

  @Override
  public Channel create(EmptyConfig config, ChannelContext created) {
    context.complete(created);
    return channel;
  }
}
