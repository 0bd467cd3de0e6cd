package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.ScriptedAgent;
import dev.laneway.testkit.TestGateway;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Telegram posts a chat's next update only after the previous one was acknowledged. */
final class WebhookForwardTest {
  private final FakeTelegram telegram = new FakeTelegram();
  private final Routes routes = new Routes();
  private final ScriptedAgent agent = new ScriptedAgent();
  private TestGateway<TelegramConfig> gateway;

  @BeforeEach
  void startGateway(@TempDir Path directory) {
    var config =
        new TelegramConfig(
            new Secret(FakeTelegram.TOKEN),
            telegram.url(),
            30,
            URI.create("https://bot.example/hook"),
            null,
            new Secret("secret"),
            5000,
            false);
    gateway =
        new TestGateway<>(
            new TelegramDriver(telegram, routes, config), agent, directory.resolve("laneway.db"));
    Polling.waitUntil("the webhook", gateway::isReceiving);
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
    telegram.close();
  }

  private void postMessage(JsonNode message) {
    int updateId = telegram.deliverMessage(message);
    byte[] body =
        Json.createObject()
            .put("update_id", updateId)
            .set("message", message)
            .toString()
            .getBytes(StandardCharsets.UTF_8);
    assertThat(
            routes.post("/hook", Map.of("x-telegram-bot-api-secret-token", "secret"), body).join())
        .isEqualTo(200);
  }

  private String awaitFirstAnswer() {
    Polling.waitUntil("an answer", () -> !telegram.getChats().getSentMessages().isEmpty());
    return telegram.getChats().getSentMessages().getFirst().text();
  }

  @ParameterizedTest
  @ValueSource(longs = {TelegramFixture.USER_ID, TelegramFixture.GROUP_ID})
  void receive_commentThenForward_isOneTurn(long chat) {
    postMessage(telegram.createMessage(chat, 7, "@" + FakeTelegram.USERNAME + " is this true"));
    var forward = telegram.createMessage(chat, 7, "the news");
    forward.putObject("forward_origin").put("type", "hidden_user").put("sender_user_name", "Bo");
    postMessage(forward);

    assertThat(awaitFirstAnswer()).containsSubsequence("is this true", "the news");
  }

  @Test
  void receive_twoTexts_areSeparateTurns() {
    postMessage(telegram.createMessage(7, 7, "one"));
    postMessage(telegram.createMessage(7, 7, "two"));

    assertThat(awaitFirstAnswer()).isEqualTo("re one");
  }
}
