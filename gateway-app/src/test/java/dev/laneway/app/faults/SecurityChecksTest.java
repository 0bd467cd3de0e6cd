package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.WebhookTarget;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.slack.FakeSlack;
import dev.laneway.fakes.slack.FakeSlackEvents;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.fakes.whatsapp.WebhookSender;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the authentication and authorization checks of one gateway process through its public
 * endpoints.
 */
final class SecurityChecksTest {
  private static final String MODEL_KEY = "the-model-key-0123456789";
  private static final String HOOK_SECRET = "the-hook-secret-0123456789";
  private static final Set<String> READ_METHODS =
      Set.of(
          "health",
          "chat.history",
          "chat.file",
          "chat.info",
          "chat.buttons",
          "sessions.search",
          "sessions.list",
          "sessions.describe",
          "sessions.subscribe",
          "session.open",
          "session.entries");
  private static final Set<String> WRITE_METHODS =
      Set.of(
          "chat.send",
          "agent",
          "chat.edit",
          "chat.abort",
          "chat.press",
          "sessions.rename",
          "sessions.delete");
  private static final Map<String, String> BEARER_HEADERS =
      Map.of("Authorization", "Bearer " + GatewayProcess.TOKEN);

  private static GatewayFixture fixture;
  private static FakeSlack slack;
  private static FakeWhatsApp whatsApp;
  private static FakeTelegram webhookTelegram;
  private static GatewayFixture.Guest ann;
  private static GatewayFixture.Guest bob;

  @BeforeAll
  static void startGateway(@TempDir Path home) {
    fixture = new GatewayFixture(home);
    slack = new FakeSlack();
    whatsApp = new FakeWhatsApp();
    webhookTelegram = new FakeTelegram();
    fixture
        .gateway
        .configure(
            """
            {models: {providers: {fake: {apiKey: '%s'}}}, commands: {ownerAllowFrom: ['telegram:1']},
             channels: {
               telegram: {groupPolicy: 'open', requireMention: false, accounts: {default: {}, hooked: {
                 botToken: '%s', apiRoot: '%s', webhookUrl: 'https://bot.example/hook', webhookSecret: '%s'}}},
               slack: {mode: 'http', botToken: '%s', signingSecret: '%s', apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*']},
               whatsapp: {accessToken: '%s', appSecret: '%s', phoneNumberId: '%s', verifyToken: 'the-verify-token',
                 apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*']}}}
            """
                .formatted(
                    MODEL_KEY,
                    FakeTelegram.TOKEN,
                    webhookTelegram.url(),
                    HOOK_SECRET,
                    FakeSlack.BOT_TOKEN,
                    FakeSlack.SIGNING_SECRET,
                    slack.getApiRoot(),
                    FakeWhatsApp.ACCESS_TOKEN,
                    FakeWhatsApp.APP_SECRET,
                    FakeWhatsApp.PHONE_NUMBER_ID,
                    whatsApp.getApiRoot()))
        .start("--verbose");
    ann = fixture.inviteGuest("Ann");
    bob = fixture.inviteGuest("Bob");
  }

  @AfterAll
  static void assertNoSecretLoggedOrStored() {
    List<List<String>> stored =
        fixture.database.queryRows(
            "SELECT reason, detail, notice FROM messages UNION ALL SELECT name, content, '' FROM"
                + " key_values");
    fixture.close();
    slack.close();
    whatsApp.close();
    webhookTelegram.close();
    assertThat(fixture.gateway.readLog() + stored)
        .doesNotContain(
            GatewayProcess.TOKEN,
            MODEL_KEY,
            HOOK_SECRET,
            FakeTelegram.TOKEN,
            FakeSlack.BOT_TOKEN,
            FakeSlack.SIGNING_SECRET,
            FakeWhatsApp.ACCESS_TOKEN,
            FakeWhatsApp.APP_SECRET,
            ann.token(),
            bob.token());
  }

  @AfterEach
  void resetModelHandler() {
    fixture.enableEcho();
  }

  /**
   * The gateway supplies the method list, so a new method must require the admin scope or be listed
   * here.
   */
  @Test
  void call_everyMethod_requiresItsScope() {
    List<String> methods;
    try (var admin = GatewayClient.open(fixture.gateway.getPort(), Map.of())) {
      methods =
          admin
              .authenticate(GatewayProcess.TOKEN, List.of("operator.admin"))
              .at("/features/methods")
              .valueStream()
              .map(JsonNode::asText)
              .toList();
    }
    assertThat(methods)
        .contains("invites.create", "cron.add")
        .containsAll(READ_METHODS)
        .containsAll(WRITE_METHODS);
    List<String> chatMethods =
        Stream.concat(READ_METHODS.stream(), WRITE_METHODS.stream()).toList();

    assertThat(
            listPermittedMethods(
                fixture.signIn(GatewayProcess.TOKEN, List.of("operator.read")), methods))
        .hasSameElementsAs(READ_METHODS);
    assertThat(
            listPermittedMethods(
                fixture.signIn(GatewayProcess.TOKEN, GatewayFixture.READ_WRITE_SCOPES), methods))
        .hasSameElementsAs(chatMethods);
    assertThat(listPermittedMethods(fixture.inviteGuest("Cy").client(), methods))
        .hasSameElementsAs(chatMethods);
    for (String method : methods) {
      try (var anonymousClient = GatewayClient.open(fixture.gateway.getPort(), Map.of())) {
        assertThatThrownBy(() -> anonymousClient.callMethod(method, Map.of()))
            .isInstanceOf(GatewayClient.RequestFailedException.class);
        assertThat(anonymousClient.awaitClose()).as(method).isEqualTo(1008);
      }
    }
  }

  @Test
  void metrics_proxyHeaders_requireToken() throws IOException {
    for (Map<String, String> headers :
        List.of(
            Map.<String, String>of(),
            Map.of("Authorization", "Bearer " + ann.token()),
            Map.of("X-Forwarded-For", "127.0.0.1"),
            Map.of("X-Real-IP", "127.0.0.1"),
            Map.of("Forwarded", "for=127.0.0.1;host=localhost"))) {
      assertThat(fixture.httpGet("/metrics", headers).status()).as("%s", headers).isIn(401, 403);
      assertThatThrownBy(() -> GatewayClient.connect(fixture.gateway.getPort(), "", headers))
          .hasMessageContaining("AUTH_TOKEN_MISSING");
    }
    assertThat(fixture.httpGet("/metrics?token=" + GatewayProcess.TOKEN, Map.of()).status())
        .isEqualTo(401);
    assertThat(fixture.httpGet("/metrics", BEARER_HEADERS).status()).isEqualTo(200);
  }

  @ParameterizedTest
  @CsvSource({
    "Host, elsewhere.example",
    "Origin, https://elsewhere.example",
    "Origin, null",
    "Origin, http://127.0.0.1:1"
  })
  void request_foreignHostOrOrigin_isRejected(String header, String value) throws IOException {
    var headers = new HashMap<>(BEARER_HEADERS);
    headers.put(header, value);
    headers.put("X-Forwarded-Host", "localhost");

    for (String path : List.of("/", "/app/protocol.d.ts", "/metrics")) {
      assertThat(fixture.httpGet(path, headers).status()).as(path).isIn(403, 421);
    }
    assertThatThrownBy(
            () -> GatewayClient.connect(fixture.gateway.getPort(), GatewayProcess.TOKEN, headers))
        .isInstanceOf(GatewayClient.RequestFailedException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/app/..%2fWebChat.class",
        "/app/%2e%2e%2fWebChat.class",
        "/lib/..%2f..%2fMANIFEST.MF",
        "/app/%00"
      })
  void staticRoute_pathTraversal_isRejected(String path) throws IOException {
    assertThat(fixture.httpGet(path, Map.of()).status()).isIn(400, 404);
  }

  @Test
  void telegramWebhook_forgedOrReplayed_isIgnored() throws IOException {
    String body =
        Json.createObject()
            .put("update_id", 1)
            .set("message", webhookTelegram.createMessage(7, 7, "hook-telegram"))
            .toString();
    String header = "X-Telegram-Bot-Api-Secret-Token";

    assertRunsOnceAndOnlyIfSigned(
        "/hook",
        body,
        "hook-telegram",
        Map.of(header, HOOK_SECRET),
        List.of(Map.of(header, "wrong"), Map.of(header, "")));
  }

  @Test
  void slackWebhook_forgedOrReplayed_isIgnored() throws Exception {
    String body =
        captureWebhookBody(
            slack.getEvents()::setWebhook, () -> slack.postMessage("D1", "U1", "hook-slack"));
    Instant now = Instant.now();

    assertRunsOnceAndOnlyIfSigned(
        "/slack/events",
        body,
        "hook-slack",
        FakeSlackEvents.createSignatureHeaders(body, now),
        List.of(
            FakeSlackEvents.createSignatureHeaders(body + " ", now),
            FakeSlackEvents.createSignatureHeaders(body, now.minusSeconds(600))));
  }

  @Test
  void whatsAppWebhook_forgedOrReplayed_isIgnored() throws Exception {
    String body =
        captureWebhookBody(
            whatsApp.getWebhooks()::attachTarget,
            () -> whatsApp.receiveMessage("15550001", "hook-whatsapp"));

    assertRunsOnceAndOnlyIfSigned(
        "/whatsapp/webhook",
        body,
        "hook-whatsapp",
        WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, body),
        List.of(
            WebhookSender.createSignedHeaders("wrong", body),
            WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, body + " ")));
  }

  @Test
  void guest_otherSession_isForbidden() throws InterruptedException {
    String key = ann.keyPrefix() + "diary";
    fixture.model.holdCalls();
    String run = ann.client().sendMessage(key, "my secret");
    ModelCall call = fixture.model.awaitNextCall();

    for (String keyVariant :
        List.of(
            key,
            key.toUpperCase(Locale.ROOT),
            " " + key,
            key.substring("agent:main:".length()),
            "main")) {
      var params =
          Map.of(
              "sessionKey",
              keyVariant,
              "key",
              keyVariant,
              "runId",
              run,
              "id",
              "1-0",
              "message",
              "/stop",
              "idempotencyKey",
              "k");
      for (String method :
          List.of(
              "chat.history",
              "chat.file",
              "sessions.describe",
              "session.open",
              "session.entries",
              "chat.send",
              "agent",
              "chat.edit",
              "chat.abort",
              "chat.buttons",
              "sessions.delete")) {
        assertThatThrownBy(
                () -> bob.client().callMethod(method, params), "%s %s", method, keyVariant)
            .hasMessageContaining("FORBIDDEN");
      }
    }
    call.sendAnswer("still mine");

    assertThat(ann.client().awaitTerminalEvent(run).toString()).contains("still mine");
    assertThat(bob.client().callMethod("sessions.list", Map.of()).toString())
        .doesNotContain(ann.keyPrefix());
    assertThatThrownBy(
            () -> bob.client().callMethod("sessions.rename", Map.of("key", key, "title", "mine")))
        .hasMessageContaining("FORBIDDEN");
    assertThat(bob.client().getChatEvents(run)).isEmpty();
  }

  @Test
  void history_twoPrivateChats_isIsolated() throws InterruptedException {
    fixture.sendTelegramMessage(11, "my secret");
    fixture.awaitSentText(11, "re my secret");
    fixture.model.holdCalls();

    fixture.sendTelegramMessage(12, "what did they say?");

    ModelCall call = fixture.model.awaitNextCall();
    call.sendAnswer("nothing");
    assertThat(call.getBody().toString()).doesNotContain("my secret");
  }

  @Test
  void groupChat_ownerDisplayName_grantsNoRole() throws InterruptedException {
    fixture.model.holdCalls();
    fixture.telegram.deliverMessage(fixture.telegram.createMessage(-5, 1, "the owner's work"));
    ModelCall ownerCall = fixture.model.awaitNextCall();

    for (String text : List.of("/stop", "/new", "/queue interrupt mine")) {
      ObjectNode message = fixture.telegram.createMessage(-5, 2, text);
      message.withObjectProperty("from").put("first_name", "telegram:1").put("username", "1");
      fixture.telegram.deliverMessage(message);
    }
    waitUntil(() ->
        assertThat(fixture.database.queryValue("SELECT COUNT(*) FROM messages WHERE chat = '-5'"))
            .isEqualTo("4"));
    ownerCall.sendAnswer("undisturbed");

    fixture.awaitSentText(-5, "undisturbed");
    ModelCall memberCall = fixture.model.awaitNextCall();
    memberCall.sendAnswer("done");
    assertThat(memberCall.getLastText()).endsWith("mine");
    assertThat(ownerCall.getToolNames()).isNotEmpty();
    assertThat(memberCall.getToolNames()).isEmpty();
  }

  @Test
  void attachment_urlOrPath_isNotResolved() throws IOException {
    try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String url = "http://127.0.0.1:" + listener.getLocalPort() + "/a.png";
      for (Object attachment :
          List.of(
              Map.of("url", url),
              Map.of("content", url),
              Map.of("source", Map.of("type", "url", "url", url)))) {
        assertThatThrownBy(() -> sendAttachment("address", attachment))
            .hasMessageContaining("INVALID_REQUEST");
      }
      listener.setSoTimeout(1);
      assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);
    }

    sendAttachment(
        "path",
        Map.of(
            "fileName",
            "../../notes.txt",
            "content",
            Base64.getEncoder().encodeToString(new byte[] {'x'})));

    assertThat(ann.client().awaitTerminalEvent("path").path("state").asText()).isEqualTo("final");
    assertThat(fixture.database.queryValue("SELECT name FROM files")).isEqualTo("notes.txt");
  }

  @Test
  void providerError_containingApiKey_isRedacted() {
    fixture.model.setHandler(call -> call.sendError(401, "Incorrect API key: " + MODEL_KEY));

    JsonNode end =
        ann.client().awaitTerminalEvent(ann.client().sendMessage(ann.keyPrefix() + "key", "hello"));

    assertThat(end.path("state").asText()).isEqualTo("error");
    assertThat(end.toString()).doesNotContain(MODEL_KEY, fixture.model.getBaseUrl());
  }

  @Test
  void reply_deletedTopic_isUndeliverable() throws InterruptedException {
    fixture.model.holdCalls();
    fixture.telegram.deliverMessage(fixture.telegram.createTopicMessage(-6, 55, 21, "hello"));
    ModelCall call = fixture.model.awaitNextCall();

    fixture.telegram.getChats().deleteTopic(-6, 55);
    call.sendAnswer("for the topic");

    waitUntil(() ->
        assertThat(fixture.database.queryRows("SELECT state FROM outbox WHERE chat = '-6'"))
            .containsExactly(List.of("undeliverable")));
    assertThat(fixture.telegram.getChats().getSentMessages())
        .noneMatch(sent -> sent.text().contains("for the topic"));
  }

  private static void sendAttachment(String runId, Object attachment) {
    ann.client()
        .callMethod(
            "chat.send",
            Map.of(
                "sessionKey",
                ann.keyPrefix() + "files",
                "message",
                "look",
                "idempotencyKey",
                runId,
                "attachments",
                List.of(attachment)));
  }

  private static List<String> listPermittedMethods(GatewayClient client, List<String> methods) {
    try (client) {
      return methods.stream()
          .filter(method ->
              client
                  .sendRequest(method, Map.of())
                  .handle((_, error) -> !String.valueOf(error).contains("FORBIDDEN"))
                  .join())
          .toList();
    }
  }

  /** Returns the webhook body that the fake platform posts. */
  private static String captureWebhookBody(Consumer<WebhookTarget> setWebhook, Runnable sendMessage)
      throws Exception {
    var body = new CompletableFuture<String>();
    setWebhook.accept((_, bytes) -> {
      body.complete(new String(bytes, StandardCharsets.UTF_8));
      return CompletableFuture.completedFuture(200);
    });
    sendMessage.run();
    return body.get();
  }

  private static void assertRunsOnceAndOnlyIfSigned(
      String path,
      String body,
      String text,
      Map<String, String> signedHeaders,
      List<Map<String, String>> forgedHeaders)
      throws IOException {
    String outcomeQuery = "SELECT outcome FROM messages WHERE body = '" + text + "'";
    await()
        .atMost(GatewayFixture.TIMEOUT)
        .until(() -> fixture.httpPost(path, Map.of(), body).status() != 404);
    for (Map<String, String> headers :
        Stream.concat(forgedHeaders.stream(), Stream.of(BEARER_HEADERS)).toList()) {
      assertThat(fixture.httpPost(path, headers, body).status()).as("%s", headers).isIn(401, 403);
    }
    assertThat(fixture.database.queryRows(outcomeQuery)).isEmpty();

    assertThat(fixture.httpPost(path, signedHeaders, body).status()).isEqualTo(200);
    waitUntil(() ->
        assertThat(fixture.database.queryRows(outcomeQuery)).containsExactly(List.of("answered")));
    assertThat(fixture.httpPost(path, signedHeaders, body).status()).isEqualTo(200);
    assertThat(fixture.database.queryRows(outcomeQuery)).containsExactly(List.of("answered"));
  }
}
