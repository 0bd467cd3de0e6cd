package dev.laneway.slack;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import dev.laneway.support.Webhooks;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The Slack-specific keys of {@code channels.slack}, for one app in one workspace. */
public record SlackConfig(
    @Setting(
            value = "The bot user's OAuth token, which starts with xoxb-.",
            env = "SLACK_BOT_TOKEN")
        Secret botToken,
    @Setting(
            value = "The app-level token for Socket Mode, which starts with xapp-.",
            env = "SLACK_APP_TOKEN")
        @Nullable Secret appToken,
    @Setting(value = "The event transport: Socket Mode or HTTP requests.", byDefault = "socket")
        Mode mode,
    @Setting(value = "The secret that signs HTTP events.", env = "SLACK_SIGNING_SECRET")
        @Nullable Secret signingSecret,
    @Setting("The path of HTTP events: /slack/events, or /slack/<account>/events if not set.")
        @Nullable String webhookPath,
    @Setting(value = "The Web API's URL.", byDefault = "https://slack.com/api/") URI apiRoot,
    @Setting(
            value = "Whether each request in a channel is answered in its own thread.",
            byDefault = "true")
        boolean autoThread,
    @Setting("How the bot behaves in threads.") Threads thread) {

  /** The event transport. */
  public enum Mode {
    SOCKET,
    HTTP
  }

  /** The keys of {@code channels.slack.thread}. */
  public record Threads(
      @Setting(
              value = "Whether a thread that the bot has joined still needs a mention.",
              byDefault = "false",
              guard = true)
          boolean requireExplicitMention) {}

  public SlackConfig {
    botToken = ConfigChecks.token(botToken, "botToken");
    if (botToken.value().startsWith("xapp-")) {
      throw new IllegalArgumentException(
          "botToken holds an app-level token (xapp-); it needs the bot token (xoxb-)");
    }
    if (mode == Mode.SOCKET) {
      appToken =
          ConfigChecks.token(appToken, "appToken (or SLACK_APP_TOKEN), which Socket Mode needs,");
      if (appToken.value().startsWith("xoxb-")) {
        throw new IllegalArgumentException(
            "appToken holds a bot token (xoxb-); it needs the app-level token (xapp-)");
      }
    } else {
      signingSecret =
          ConfigChecks.token(
              signingSecret, "signingSecret (or SLACK_SIGNING_SECRET), which HTTP mode needs,");
    }
    ConfigChecks.path(webhookPath, "webhookPath");
    ConfigChecks.webUrl(apiRoot, "apiRoot");
  }

  String getEventsPath(String account) {
    return Webhooks.path(webhookPath, "slack", account, "events");
  }
}
