package dev.laneway.discord;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import dev.laneway.support.ConfigChecks;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The Discord-specific keys of {@code channels.discord}. */
public record DiscordConfig(
    @Setting(value = "The bot's token, from the Developer Portal.", env = DiscordConfig.TOKEN_ENV)
        Secret token,
    @Setting(
            value = "The REST API's root, without its version.",
            byDefault = "https://discord.com/api")
        URI apiRoot,
    @Setting("The gateway's WebSocket URL; overrides the one that the API returns.")
        @Nullable URI gatewayUrl,
    @Setting(
            value = "Whether the chat commands replace the application's slash commands.",
            byDefault = "true")
        boolean registerCommands,
    @Setting(
            value = "Whether each request in a channel is answered in its own thread.",
            byDefault = "false")
        boolean autoThread,
    @Setting(
            value =
                "Whether to use the privileged Message Content intent if the application has it.",
            byDefault = "true")
        boolean messageContentIntent) {
  static final String TOKEN_ENV = "DISCORD_BOT_TOKEN";

  public DiscordConfig {
    // Accept a token that includes the Authorization header's "Bot " prefix.
    token = ConfigChecks.token(new Secret(token.value().replaceFirst("^\\s*Bot +", "")), "token");
    ConfigChecks.webUrl(apiRoot, "apiRoot");
    if (gatewayUrl != null && !gatewayUrl.toString().matches("wss?://[^/].*")) {
      throw new IllegalArgumentException("gatewayUrl must be a ws or wss URL");
    }
  }

  /** Returns {@code apiRoot} with exactly one {@code /v10/} suffix. */
  String getVersionedApiRoot() {
    return apiRoot.toString().replaceFirst("(/v10)?/*$", "") + "/v10/";
  }
}
