package dev.laneway.slack;

import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.plugin.config.Secret;
import java.net.URI;

final class SlackTestConfigs {
  private SlackTestConfigs() {}

  static SlackConfig createSocketConfig(FakeSlack slack) {
    return createSocketConfig(slack.getApiRoot(), FakeSlack.BOT_TOKEN, FakeSlack.APP_TOKEN, false);
  }

  static SlackConfig createSocketConfig(
      URI apiRoot, String botToken, String appToken, boolean requireExplicitMention) {
    return new SlackConfig(
        new Secret(botToken),
        new Secret(appToken),
        SlackConfig.Mode.SOCKET,
        null,
        null,
        apiRoot,
        true,
        new SlackConfig.Threads(requireExplicitMention));
  }

  static SlackConfig createHttpConfig(FakeSlack slack) {
    return createHttpConfig(slack.getApiRoot(), FakeSlack.BOT_TOKEN, FakeSlack.SIGNING_SECRET);
  }

  static SlackConfig createHttpConfig(URI apiRoot, String botToken, String signingSecret) {
    return new SlackConfig(
        new Secret(botToken),
        null,
        SlackConfig.Mode.HTTP,
        new Secret(signingSecret),
        null,
        apiRoot,
        true,
        new SlackConfig.Threads(false));
  }
}
