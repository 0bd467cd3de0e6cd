package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.Json;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WebhookReceiverTest extends TelegramFixture {
  private static final String URL = "https://bot.example/telegram";

  private void startChannel(String url) {
    createChannel(
            new TelegramConfig(
                new Secret(FakeTelegram.TOKEN),
                telegram.url(),
                30,
                URI.create(url),
                null,
                null,
                300,
                false))
        .start();
  }

  private String awaitRegisteredSecret() {
    awaitHealthy();
    return telegram.getCalls("setWebhook").getLast().path("secret_token").asText();
  }

  private CompletableFuture<Integer> postUpdate(Map<String, String> headers) {
    String update =
        Json.createObject()
            .put("update_id", 1)
            .set("message", telegram.createMessage(USER_ID, USER_ID, "hi"))
            .toString();
    return gateway.routes().post("/telegram", headers, update.getBytes(StandardCharsets.UTF_8));
  }

  private CompletableFuture<Integer> postUpdate(String secret) {
    return postUpdate(Map.of("x-telegram-bot-api-secret-token", secret));
  }

  @Test
  void handleRequest_pendingCommit_respondsAfterCommit() {
    startChannel(URL);
    gateway.disk().hold();
    CompletableFuture<Integer> status = postUpdate(awaitRegisteredSecret());
    assertThat(status).isNotDone();

    gateway.disk().release();
    assertThat(status).isCompletedWithValue(200);
    assertThat(gateway.inbox().messages()).hasSize(1);
    assertThat(telegram.getCalls("getUpdates")).isEmpty();
  }

  @Test
  void handleRequest_failedCommit_returns503() {
    startChannel(URL);
    gateway.disk().failNext();

    assertThat(postUpdate(awaitRegisteredSecret())).isCompletedWithValue(503);
  }

  @Test
  void handleRequest_missingDerivedSecret_returns401() {
    startChannel(URL);
    assertThat(awaitRegisteredSecret()).hasSize(64);

    assertThat(postUpdate(Map.of())).isCompletedWithValue(401);
    assertThat(postUpdate("")).isCompletedWithValue(401);
    assertThat(postUpdate("guess")).isCompletedWithValue(401);
    assertThat(gateway.disk().offered()).isZero();
  }

  @Test
  void start_rejectedWebhookUrl_reportsConfigKey() {
    startChannel("http://bot.example/telegram");
    awaitProblems(1);

    assertThat(gateway.health().problems().getFirst().fix()).contains("webhookUrl");
  }

  @Test
  void checkStatus_deliveryError_reportsProblem() {
    telegram.failNext(
        "getWebhookInfo",
        _ ->
            FakeTelegram.createOkResponse(
                Map.of("url", URL, "pending_update_count", 3, "last_error_message", "SSL error")));
    startChannel(URL);
    awaitHealthy();

    assertThat(gateway.health().problems().getFirst().problem()).contains("SSL error");
  }

  @Test
  void checkStatus_webhookReplaced_registersAgain() {
    startChannel(URL);
    awaitHealthy();
    telegram.setWebhook("https://other.example/");

    Polling.waitUntilAsserted(() -> assertThat(telegram.getCalls("setWebhook")).hasSize(2));
  }

  @Test
  void close_removesRouteAndKeepsWebhook() {
    startChannel(URL);
    awaitHealthy();
    channel.close();

    assertThat(gateway.routes().served()).isEmpty();
    assertThat(telegram.getCalls("deleteWebhook")).isEmpty();
  }

  @Test
  void checkStatus_oldDeliveryError_isHealthy() {
    telegram.recordWebhookError(gateway.time().instant().minusSeconds(3600), "SSL error");
    telegram.deliverMessage(telegram.createMessage(USER_ID, USER_ID, "pending"));
    startChannel(URL);
    awaitHealthy();

    assertThat(gateway.health().problems()).isEmpty();
  }
}
