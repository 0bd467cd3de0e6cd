package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class WebSocketTest extends ServerTestBase {
  record Params(String name, int count, @Nullable String note, List<String> tags) {}

  record Payload(
      Instant at,
      Duration took,
      Scope scope,
      String absent,
      Optional<String> maybe,
      Secret secret) {}

  @Test
  void callMethod_bindsParamsOrNamesInvalidOne() throws Exception {
    server.method("echo", Scope.READ, Params.class, (_, params) -> completedFuture(params));
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    assertThat(
            client
                .callMethod("echo", Map.of("name", "é😀", "unknown", 1))
                .path("payload")
                .toString())
        .isEqualTo("{\"name\":\"é😀\",\"count\":0,\"tags\":[]}");
    assertThat(client.callMethod("echo", Map.of()).at("/error/message").asText())
        .isEqualTo("params.name is required");
    assertThat(
            client
                .callMethod("echo", Map.of("name", "a", "count", "many"))
                .at("/error/message")
                .asText())
        .startsWith("params.count has");
    assertThat(client.callMethod("nope", Map.of()).at("/error/message").asText())
        .isEqualTo("unknown method: nope");
  }

  @Test
  void response_encodesMillisecondsAndMasksSecrets() throws Exception {
    var payload =
        new Payload(
            Instant.ofEpochMilli(5),
            Duration.ofSeconds(2),
            Scope.ADMIN,
            null,
            Optional.of("x"),
            new Secret("s"));
    server.method("get", Scope.READ, NoParams.class, (_, _) -> completedFuture(payload));
    assertThat(
            openAuthenticatedClient(TOKEN).callMethod("get", Map.of()).path("payload").toString())
        .isEqualTo(
            "{\"at\":5,\"took\":2000,\"scope\":\"admin\",\"maybe\":\"x\",\"secret\":\"***\"}");
  }

  @Test
  void callMethod_unexpectedException_hidesDetails() throws Exception {
    server.method(
        "fail",
        Scope.READ,
        NoParams.class,
        (_, _) -> failedFuture(new IllegalStateException("sk-123")));
    assertThat(openAuthenticatedClient(TOKEN).callMethod("fail", Map.of()).toString())
        .contains("UNAVAILABLE")
        .doesNotContain("sk-123");
  }

  @Test
  void reply_secondResponse_followsFirst() throws Exception {
    server.method(
        "twice",
        Scope.READ,
        NoParams.class,
        (client, _) ->
            completedFuture(
                new Reply(
                    "first",
                    sequel -> {
                      client.emit("between", Map.of());
                      sequel.respond("second");
                    })));
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    assertThat(client.callMethod("twice", Map.of()).path("payload").asText()).isEqualTo("first");
    assertThat(client.readFrame().path("event").asText()).isEqualTo("between");
    assertThat(client.readFrame().path("payload").asText()).isEqualTo("second");
  }

  @Test
  void invalidFrame_closesOnlyItsConnectionWithReason() throws Exception {
    TestWebSocketClient otherClient = openAuthenticatedClient(TOKEN);
    assertThat(sendAndAwaitClose("{\"type\":")).startsWith("1008 the frame is not valid JSON");
    assertThat(sendAndAwaitClose("[]")).startsWith("1008 a frame needs type");
    assertThat(sendAndAwaitClose("[".repeat(33))).contains("nesting depth 32");
    assertThat(sendAndAwaitClose("x".repeat(200_001)))
        .isEqualTo("1009 the frame exceeds the limit of 200000 bytes");
    assertThat(otherClient.callMethod("health", Map.of()).path("ok").asBoolean()).isTrue();
  }

  private String sendAndAwaitClose(String frame) throws Exception {
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    client.sendText(frame);
    return client.awaitCloseStatus();
  }

  @Test
  void sharedBuffer_rejectedMessage_releasesCapacity() throws Exception {
    restartServer(
        createDefaultConfig(),
        new ServerLimits(
            200_000,
            4096,
            1000,
            4,
            2,
            8,
            1 << 20,
            200_000,
            SMALL_LIMITS.handshakeTimeout(),
            SMALL_LIMITS.tickInterval()));
    TestWebSocketClient first = openAuthenticatedClient(TOKEN);
    TestWebSocketClient second = openAuthenticatedClient(TOKEN);
    first.socket.sendText(" ".repeat(60_000), false).get();
    second.socket.sendText(" ".repeat(190_000), false).get();
    assertThat(second.awaitCloseStatus()).startsWith("1013 too many large messages");

    first.sendText(" ".repeat(100_000) + "{\"type\":\"req\",\"id\":\"1\",\"method\":\"health\"}");
    assertThat(first.readFrame().path("ok").asBoolean()).isTrue();
  }

  @Test
  void handshake_oversizedInput_closesConnection() throws Exception {
    TestWebSocketClient client = openClient();
    client.sendText("x".repeat(5000));
    assertThat(client.awaitCloseStatus()).startsWith("1009 at most 4096 bytes");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void emitShared_stalledClient_isClosedWithoutBlockingOthers(boolean isUrgent) throws Exception {
    var clients = new LinkedBlockingQueue<Client>();
    server.onConnect(clients::add);
    openAuthenticatedClient(TOKEN);
    Client stalledClient = clients.take();
    var dropped = new AtomicBoolean();
    stalledClient.onClose(() -> dropped.set(true));
    TestWebSocketClient other = openAuthenticatedClient(TOKEN);
    for (int i = 0; i < 150; i++) {
      stalledClient.emitShared(new SharedEvent("noise", "x".repeat(100_000)), isUrgent);
      assertThat(other.callMethod("health", Map.of()).path("ok").asBoolean()).isTrue();
    }
    await().untilTrue(dropped);
  }

  @Test
  void emitShared_moreClientsThanBatchSize_deliversAllInOrder() throws Exception {
    restartServer(createDefaultConfig(), ServerLimits.DEFAULTS);
    var connections = new LinkedBlockingQueue<Client>();
    server.onConnect(connections::add);
    var clients = new ArrayList<TestWebSocketClient>();
    while (clients.size() <= FlushPacer.BATCH_SIZE) {
      clients.add(openAuthenticatedClient(TOKEN));
    }
    await().until(() -> connections.size() == clients.size());

    for (int i = 0; i < 5; i++) {
      var event = new SharedEvent("e" + i, Map.of());
      boolean isUrgent = i == 2;
      connections.forEach(connection -> connection.emitShared(event, isUrgent));
    }

    for (TestWebSocketClient client : clients) {
      for (int i = 0; i < 5; i++) {
        assertThat(client.readFrame().path("event").asText()).isEqualTo("e" + i);
      }
    }
  }

  @Test
  void emit_burstExceedsSocketBuffer_deliversAllInOrder() throws Exception {
    restartServer(createDefaultConfig(), ServerLimits.DEFAULTS);
    server.onConnect(
        client -> IntStream.range(0, 600).forEach(i -> client.emit("e" + i, "x".repeat(20_000))));
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    for (int i = 0; i < 600; i++) {
      assertThat(client.readFrame().path("event").asText()).isEqualTo("e" + i);
    }
  }

  @Test
  void callMethod_underBackpressure_respondsToAllRequests() throws Exception {
    var response = new CompletableFuture<String>();
    var callCount = new AtomicInteger();
    server.method(
        "slow",
        Scope.READ,
        NoParams.class,
        (_, _) -> {
          callCount.incrementAndGet();
          return response;
        });
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    for (int i = 0; i < 100; i++) {
      client.sendText("{\"type\":\"req\",\"id\":\"1\",\"method\":\"slow\"}");
    }
    await().until(() -> callCount.get() >= 25);
    response.complete("done");
    for (int i = 0; i < 100; i++) {
      assertThat(client.readFrame().path("payload").asText()).isEqualTo("done");
    }
  }

  @Test
  void connect_overConnectionLimit_isRejected() throws Exception {
    String guestToken = inviteGuest("Ada");
    openAuthenticatedClient(guestToken);
    openAuthenticatedClient(guestToken);
    assertThat(openClient().connect(Map.of("token", guestToken)).at("/error/message").asText())
        .isEqualTo("a guest may have at most 2 connections");
    openAuthenticatedClient(TOKEN);
    assertThat(openClient().connect(Map.of("token", TOKEN)).at("/error/message").asText())
        .contains("limit of 4 clients");
  }

  @Test
  void connect_anonymousLimitReached_evictsOldest() throws Exception {
    var idleSockets = new ArrayList<Socket>();
    while (idleSockets.size() < 8) {
      idleSockets.add(openSocket());
    }
    openAuthenticatedClient(TOKEN);
    assertThat(
            new String(
                idleSockets.getFirst().getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains("503", "are unauthenticated");
    for (Socket socket : idleSockets) {
      socket.close();
    }
  }

  @Test
  void timers_sendTickAndExpireHandshake() throws Exception {
    restartServer(
        createDefaultConfig(),
        new ServerLimits(
            200_000,
            4096,
            1000,
            4,
            2,
            8,
            1 << 20,
            8 << 20,
            Duration.ofSeconds(1),
            Duration.ofMillis(300)));
    TestWebSocketClient unauthenticatedClient = openClient();
    assertThat(openAuthenticatedClient(TOKEN).readFrame().path("event").asText()).isEqualTo("tick");
    assertThat(unauthenticatedClient.awaitCloseStatus())
        .isEqualTo("1008 no handshake within 1000 ms");
  }

  @Test
  void close_sendsServiceRestartStatus() throws Exception {
    TestWebSocketClient client = openAuthenticatedClient(TOKEN);
    server.close();
    assertThat(client.awaitCloseStatus()).isEqualTo("1012 the gateway is stopping");
  }

  @Test
  void start_portInUse_reportsPort() {
    var second =
        new GatewayServer(
            createConfigWithPort(server.getPort()),
            () -> new Secret(TOKEN),
            state,
            time,
            "1.0",
            NO_CANCELLATION);
    assertThatThrownBy(second::start)
        .isInstanceOf(ListenException.class)
        .hasMessageContainingAll("port " + server.getPort(), "in use", "--port");
  }

  private static GatewayConfig createConfigWithPort(int port) {
    GatewayConfig defaults = createDefaultConfig();
    return new GatewayConfig(
        defaults.mode(),
        port,
        defaults.bind(),
        null,
        defaults.auth(),
        null,
        defaults.allowedHosts(),
        defaults.controlUi(),
        defaults.http());
  }
}
