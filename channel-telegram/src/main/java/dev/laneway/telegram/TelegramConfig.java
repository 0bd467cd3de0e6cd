package dev.laneway.telegram;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The Telegram-specific keys of {@code channels.telegram}. */
public record TelegramConfig(
    @Setting(value = "The token from @BotFather.", env = TelegramConfig.TOKEN_VARIABLE)
        Secret botToken,
    @Setting(
            value = "The Bot API's URL, without /bot<token>.",
            byDefault = "https://api.telegram.org")
        URI apiRoot,
    @Setting(value = "The long-polling timeout, in seconds.", byDefault = "30", min = 1, max = 50)
        int pollTimeoutSeconds,
    @Setting("The public URL that Telegram posts updates to. Without it, the gateway polls.")
        @Nullable URI webhookUrl,
    @Setting("The webhook's path on the gateway's port, if a proxy changes that of webhookUrl.")
        @Nullable String webhookPath,
    @Setting("The secret that authenticates webhook requests; derived from the token if absent.")
        @Nullable Secret webhookSecret,
    @Setting(
            value =
                "With a webhook, how long a text waits for a forward that it comments on, in"
                    + " milliseconds.",
            byDefault = "300",
            min = 0,
            max = 5000)
        int webhookCommentTimeoutMs,
    @Setting(
            value = "Sends answers that have a table, a heading or a formula as rich messages.",
            byDefault = "false")
        boolean richMessages) {
  static final String TOKEN_VARIABLE = "TELEGRAM_BOT_TOKEN";

  public TelegramConfig {
    botToken = ConfigChecks.token(botToken, "botToken");
    ConfigChecks.webUrl(apiRoot, "apiRoot");
    if (apiRoot.getPath().matches(".*/bot(\\d+:.*)?")) {
      throw new IllegalArgumentException(
          "apiRoot must end before /bot<token>, which is appended automatically");
    }
    if (webhookUrl != null) {
      ConfigChecks.webUrl(webhookUrl, "webhookUrl");
    }
    ConfigChecks.path(webhookPath, "webhookPath");
    if (webhookSecret != null && !webhookSecret.value().matches("[\\w-]{1,256}")) {
      throw new IllegalArgumentException(
          "webhookSecret must consist of 1 to 256 letters, digits, _ and -");
    }
  }

  /** Returns the bot's user id, which is the part of the token before the colon. */
  String getBotId() {
    int colonIndex = botToken.value().indexOf(':');
    return botToken.value().substring(0, Math.max(colonIndex, 0));
  }
}
