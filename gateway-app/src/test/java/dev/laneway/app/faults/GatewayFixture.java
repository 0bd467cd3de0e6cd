package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DatabaseReader;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import okhttp3.Headers;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/**
 * An unstarted gateway process with a Telegram bot that accepts every sender and a model that
 * echoes.
 */
final class GatewayFixture implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofSeconds(60);
  static final List<String> READ_WRITE_SCOPES = List.of("operator.read", "operator.write");

  final FakeModel model = FakeModel.start();
  final FakeTelegram telegram = new FakeTelegram();
  final GatewayProcess gateway;
  final DatabaseReader database;
  private final OkHttpClient http = new OkHttpClient();

  record HttpResult(int status, String body) {}

  /** An authenticated guest. */
  record Guest(GatewayClient client, String token, String keyPrefix) {}

  GatewayFixture(Path home) {
    this(home, GatewayProcess::withModel);
  }

  /**
   * Creates a fixture.
   *
   * @param configureAgent configures the gateway's agent, given the fake model's base URL
   */
  GatewayFixture(Path home, BiConsumer<GatewayProcess, String> configureAgent) {
    gateway =
        GatewayProcess.fromClasspath(home)
            .configure(
                """
                {messages: {queue: {debounceMs: 10}},
                 channels: {telegram: {botToken: '%s', apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*']}}}
                """
                    .formatted(FakeTelegram.TOKEN, telegram.url()));
    configureAgent.accept(gateway, model.getBaseUrl());
    database = new DatabaseReader(gateway.getStateDirectory());
    enableEcho();
  }

  void enableEcho() {
    model.setHandler(
        call -> call.sendAnswer("re " + call.getLastText().lines().toList().getLast()));
  }

  void sendTelegramMessage(long userId, String text) {
    telegram.deliverMessage(telegram.createMessage(userId, userId, text));
  }

  List<String> listSentTexts(long chat) {
    return telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.chat() == chat)
        .map(SentTelegramMessage::text)
        .toList();
  }

  /** Waits for a Telegram message that contains {@code substring} and returns it. */
  String awaitSentText(long chat, String substring) {
    waitUntil(() -> assertThat(listSentTexts(chat)).anyMatch(text -> text.contains(substring)));
    return listSentTexts(chat).stream().filter(text -> text.contains(substring)).toList().getLast();
  }

  Guest inviteGuest(String name) {
    String url =
        gateway.getClient().callMethod("invites.create", Map.of("name", name)).path("url").asText();
    String token = url.substring(url.lastIndexOf('=') + 1);
    GatewayClient client =
        signIn(token, List.of("operator.read", "operator.write", "operator.admin"));
    JsonNode info = client.callMethod("chat.info", Map.of());
    return new Guest(client, token, info.path("keyPrefix").asText());
  }

  GatewayClient signIn(String token, List<String> scopes) {
    GatewayClient client = GatewayClient.open(gateway.getPort(), Map.of());
    client.authenticate(token, scopes);
    return client;
  }

  HttpResult httpGet(String path, Map<String, String> headers) throws IOException {
    return executeRequest(new Request.Builder(), path, headers);
  }

  HttpResult httpPost(String path, Map<String, String> headers, String body) throws IOException {
    return executeRequest(
        new Request.Builder().post(RequestBody.create(body.getBytes(StandardCharsets.UTF_8))),
        path,
        headers);
  }

  private HttpResult executeRequest(
      Request.Builder request, String path, Map<String, String> headers) throws IOException {
    request.url("http://127.0.0.1:" + gateway.getPort() + path).headers(Headers.of(headers));
    try (Response response = http.newCall(request.build()).execute()) {
      return new HttpResult(response.code(), response.body().string());
    }
  }

  /** Makes the gateway's writes beyond {@code bytes} of any file fail, as on a full disk. */
  void limitFileSize(String bytes) throws IOException, InterruptedException {
    String pid = String.valueOf(gateway.getProcess().pid());
    assertThat(
            new ProcessBuilder("prlimit", "--pid", pid, "--fsize=" + bytes + ":").start().waitFor())
        .isZero();
  }

  static void waitUntil(Runnable assertion) {
    await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(20)).untilAsserted(assertion::run);
  }

  @Override
  public void close() {
    gateway.close();
    telegram.close();
    model.close();
    assertThat(model.getViolations()).isEmpty();
    assertThat(telegram.violations()).isEmpty();
  }
}
