package dev.laneway.telegram;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import java.util.Map;

/** The Telegram channel plugin, based on the Bot API. */
public final class TelegramPlugin implements ChannelPlugin<TelegramConfig> {
  @Override
  public String id() {
    return "telegram";
  }

  @Override
  public Class<TelegramConfig> configType() {
    return TelegramConfig.class;
  }

  @Override
  public Channel create(TelegramConfig config, ChannelContext context) {
    return new TelegramChannel(config, context);
  }

  @Override
  public boolean onWithoutConfig(Map<String, String> environment) {
    return !environment.getOrDefault(TelegramConfig.TOKEN_VARIABLE, "").isBlank();
  }

  @Override
  public RoomLayout roomLayout() {
    return new RoomLayout("groups", "topics", false);
  }

  @Override
  public String normalizeSenderId(String senderId) {
    return senderId.strip().replaceFirst("(?i)^(tg|telegram):", "");
  }

  @Override
  public List<Finding> diagnose(TelegramConfig config, boolean running, NetworkSettings network) {
    return TelegramDiagnostics.runChecks(config, network);
  }
}
