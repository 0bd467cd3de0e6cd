package dev.laneway.slack;

import org.jspecify.annotations.Nullable;

/** The result of {@code auth.test}: the user and team that own the token. */
record SlackBotIdentity(
    String userId,
    @Nullable String botId,
    @Nullable String user,
    @Nullable String team,
    @Nullable String teamId) {
  boolean isAuthorOf(SlackMessage message) {
    return userId.equals(message.user()) || (botId != null && botId.equals(message.botId()));
  }
}
