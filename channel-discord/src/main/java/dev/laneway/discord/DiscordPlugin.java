package dev.laneway.discord;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import java.util.Map;

/** The Discord channel plugin. */
public final class DiscordPlugin implements ChannelPlugin<DiscordConfig> {
  @Override
  public String id() {
    return "discord";
  }

  @Override
  public Class<DiscordConfig> configType() {
    return DiscordConfig.class;
  }

  @Override
  public Channel create(DiscordConfig config, ChannelContext context) {
    return new DiscordChannel(config, context);
  }

  @Override
  public boolean onWithoutConfig(Map<String, String> environment) {
    return !environment.getOrDefault(DiscordConfig.TOKEN_ENV, "").isBlank();
  }

  @Override
  public RoomLayout roomLayout() {
    return new RoomLayout("guilds", "channels", true);
  }

  /**
   * Accepts Discord's mention syntax and OpenClaw's {@code discord:} and {@code user:} prefixes.
   */
  @Override
  public String normalizeSenderId(String senderId) {
    return senderId.strip().replaceFirst("(?i)^(discord:)?(user:)?(<@!?)?(\\d+)>?$", "$4");
  }

  @Override
  public List<Finding> diagnose(DiscordConfig config, boolean running, NetworkSettings network) {
    return DiscordDiagnostics.runChecks(config, network);
  }
}
