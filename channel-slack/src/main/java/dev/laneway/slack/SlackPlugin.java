package dev.laneway.slack;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The Slack channel plugin, based on Socket Mode or signed HTTP events. */
public final class SlackPlugin implements ChannelPlugin<SlackConfig> {
  private static final Pattern SENDER_ID =
      Pattern.compile("(?i)(?:slack:)?(?:user:)?<?@?([UWB][A-Z0-9]+)(?:\\|[^>]*)?>?");

  @Override
  public String id() {
    return "slack";
  }

  @Override
  public Class<SlackConfig> configType() {
    return SlackConfig.class;
  }

  @Override
  public Channel create(SlackConfig config, ChannelContext context) {
    return new SlackChannel(config, context);
  }

  @Override
  public boolean onWithoutConfig(Map<String, String> environment) {
    // Require both: SLACK_BOT_TOKEN is often set for other tools and cannot receive events by
    // itself.
    return Stream.of("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN")
        .noneMatch(name -> environment.getOrDefault(name, "").isBlank());
  }

  @Override
  public RoomLayout roomLayout() {
    return RoomLayout.flat("channels");
  }

  @Override
  public String normalizeSenderId(String senderId) {
    Matcher matcher = SENDER_ID.matcher(senderId.strip());
    return matcher.matches() ? matcher.group(1).toUpperCase(Locale.ROOT) : senderId;
  }

  @Override
  public List<Finding> diagnose(SlackConfig config, boolean running, NetworkSettings network) {
    return SlackDiagnostics.runChecks(config, network);
  }
}
