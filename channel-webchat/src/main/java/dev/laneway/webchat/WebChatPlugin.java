package dev.laneway.webchat;

import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import java.util.Map;

/** The web chat plugin. It is enabled unless the configuration disables it. */
public final class WebChatPlugin implements ChannelPlugin<WebChatPlugin.Config> {
  static final String ID = "webchat";

  /** Web chat has no settings. The server controls access. */
  public record Config() {}

  @Override
  public String id() {
    return ID;
  }

  @Override
  public Class<Config> configType() {
    return Config.class;
  }

  @Override
  public boolean onWithoutConfig(Map<String, String> environment) {
    return true;
  }

  @Override
  public boolean usesServerAuthentication() {
    return true;
  }

  @Override
  public Channel create(Config config, ChannelContext context) {
    return new WebChatChannel(context);
  }
}
