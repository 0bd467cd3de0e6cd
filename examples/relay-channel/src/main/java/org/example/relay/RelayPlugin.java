package org.example.relay;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import java.net.URI;

/** Connects any program that can send and receive signed JSON over HTTP. */
public final class RelayPlugin implements ChannelPlugin<RelayPlugin.Config> {
  /** The keys of {@code channels.relay}, in addition to those common to all channels. */
  public record Config(
      @Setting(value = "The key that both sides sign with.", env = "RELAY_SECRET") Secret secret,
      @Setting("Where answers are posted.") URI replyUrl,
      @Setting(value = "The path that receives messages.", byDefault = "/relay") String path) {
    public Config {
      secret = ConfigChecks.token(secret, "secret");
      ConfigChecks.webUrl(replyUrl, "replyUrl");
      ConfigChecks.path(path, "path");
    }
  }

  @Override
  public String id() {
    return "relay";
  }

  @Override
  public Class<Config> configType() {
    return Config.class;
  }

  @Override
  public Channel create(Config config, ChannelContext context) {
    return new RelayChannel(config, context);
  }
}
