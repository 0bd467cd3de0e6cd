package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.gateway.IdleClients;
import dev.laneway.fakes.model.ModelCall;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reaches each default limit on a gateway with a 256 MB heap that exits on {@link
 * OutOfMemoryError}.
 */
@Tag("e2e")
@Timeout(300)
final class SmallHeapTest {
  private static final int MB = 1 << 20;
  private static final String MAX_LENGTH_TEXT = "語".repeat(500_000);

  @TempDir static Path home;
  private static GatewayFixture fixture;
  private static GatewayProcess gateway;

  @BeforeAll
  static void startGateway() {
    fixture = new GatewayFixture(home);
    gateway =
        fixture
            .gateway
            .withEnvironmentVariable("JAVA_TOOL_OPTIONS", "-Xmx256m -XX:+ExitOnOutOfMemoryError")
            .start();
  }

  @AfterAll
  static void stopGateway() {
    fixture.close();
  }

  @BeforeEach
  void resetGateway() {
    if (!gateway.getProcess().isAlive()) {
      gateway.start();
    }
    gateway.getClient().onEvent((_, _) -> {});
    fixture.model.setHandler(call -> call.sendAnswer("ok"));
  }

  @AfterEach
  void assertBacklogDrainsAndGatewayResponds() {
    assertThat(gateway.getProcess().isAlive()).as(gateway::readLog).isTrue();
    fixture.model.setHandler(call -> call.sendAnswer("ok"));
    await()
        .atMost(Duration.ofMinutes(4))
        .until(() -> fixture.database.countUnfinished() == 0 || !gateway.getProcess().isAlive());
    try (GatewayClient client = gateway.connectClient()) {
      assertThat(client.sendAndAwaitReply("main", "still there?")).isEqualTo("ok");
    }
    assertThat(gateway.readLog()).doesNotContain("java.lang.OutOfMemoryError");
  }

  @Test
  void send_justAboveLimit_rejectionNamesLimit() throws IOException {
    GatewayClient client = gateway.getClient();
    assertThat(
            awaitResponse(
                    client.sendRequest(
                        "chat.send", createSendParams("limit", MAX_LENGTH_TEXT + "!", List.of())))
                + readRejectionReasons())
        .contains("500");
    assertThat(
            awaitResponse(
                client.sendRequest(
                    "chat.send",
                    createSendParams(
                        "limit", "look", List.of(createImageAttachment(10 * MB + 1))))))
        .contains("INVALID_REQUEST", "10");
    assertThat(
            awaitResponse(
                client.sendRequest(
                    "chat.send",
                    createSendParams(
                        "limit", "look", Collections.nCopies(11, createImageAttachment(8))))))
        .contains("INVALID_REQUEST", "10");
    assertThat(fixture.httpPost("/healthz", Map.of(), "x".repeat(4 * MB + 1)).status())
        .isEqualTo(413);
    Map.of(
            "x".repeat(16 * MB + 1),
            1009,
            "[".repeat(33) + "]".repeat(33),
            1008,
            "[" + "0,".repeat(7 * MB) + "0]",
            1008)
        .forEach((frame, code) -> {
          try (GatewayClient other = gateway.connectClient()) {
            other.sendFrame(frame);
            assertThat(other.awaitClose()).isEqualTo(code);
          }
        });
    try (GatewayClient other = gateway.connectClient()) {
      assertThat(other.sendAndAwaitReply("limit", "/queue cap:1001")).containsPattern("1,?000");
      assertThat(other.sendAndAwaitReply("limit", "/queue debounce:8d")).contains("7");
    }
  }

  @Test
  void backlog_fullOfLongMessages_admitsShortOnesAfterKill() {
    fixture.model.holdCalls();
    for (int i = 0; i < 50; i++) {
      awaitResponse(
          gateway
              .getClient()
              .sendRequest("chat.send", createSendParams("long" + i, MAX_LENGTH_TEXT, List.of())));
    }

    assertThat(readRejectionReasons()).contains("heap size");
    assertThat(fixture.database.countUnfinished()).isBetween(25, 35);
    gateway.kill();
    gateway.start();
    fixture.sendTelegramMessage(1, "short");
    waitUntil(() ->
        assertThat(fixture.database.queryRows("SELECT phase FROM messages WHERE body = 'short'"))
            .containsExactly(List.of("queued")));
    gateway.kill();
    fixture.model.setHandler(call -> call.sendAnswer("ok"));
    gateway.start();
    fixture.awaitSentText(1, "ok");
  }

  @Test
  void backlog_manyShortMessages_rejectsBeforeHeapIsFullAndReloads() {
    fixture.model.holdCalls();
    int sentCount = 0;
    while (fixture.database.countUnfinished() == sentCount) {
      var batch = new ArrayList<CompletableFuture<JsonNode>>();
      for (int i = 0; i < 1000; i++) {
        batch.add(
            gateway
                .getClient()
                .sendRequest(
                    "chat.send", createSendParams("short" + sentCount++, "hello", List.of())));
      }
      batch.forEach(SmallHeapTest::awaitResponse);
    }
    int unfinishedCount = fixture.database.countUnfinished();
    assertThat(unfinishedCount).isGreaterThan(25_000);

    gateway.kill();
    gateway.start();

    // Dashboard polling must not exhaust the heap with this many stored sessions.
    for (int i = 0; i < 200; i++) {
      assertThat(gateway.getClient().callMethod("sessions.list", Map.of()).path("sessions"))
          .hasSize(200);
      gateway.getClient().callMethod("admin.status", Map.of());
    }
    gateway.getClient().onEvent((_, _) -> {});
    var stops = new ArrayList<CompletableFuture<JsonNode>>();
    for (int i = sentCount - 1; i >= 0; i--) {
      stops.add(gateway.getClient().sendRequest("chat.abort", Map.of("sessionKey", "short" + i)));
    }
    assertThat(stops.stream().filter(stop -> stop.join().path("aborted").asBoolean()))
        .hasSize(unfinishedCount);
  }

  @Test
  void send_concurrentMaxSizeImages_fitsInHeap() {
    Map<String, String> image = createImageAttachment(10 * MB);
    var imageCount = new AtomicInteger();
    fixture.model.setHandler(call -> {
      imageCount.addAndGet(call.getMessages().getLast().images().size());
      call.sendAnswer("ok");
    });
    List<GatewayClient> clients = Stream.generate(gateway::connectClient).limit(12).toList();

    List<String> outcomes =
        IntStream.range(0, clients.size())
            .mapToObj(i ->
                clients
                    .get(i)
                    .sendRequest(
                        "chat.send", createSendParams("image" + i, "look", List.of(image))))
            .toList()
            .stream()
            .map(SmallHeapTest::awaitResponse)
            .toList();

    assertThat(outcomes).allMatch(outcome -> outcome.contains("runId") || outcome.contains("1013"));
    waitUntil(() ->
        assertThat(imageCount)
            .hasPositiveValue()
            .hasValue(
                (int) outcomes.stream().filter(outcome -> outcome.contains("runId")).count()));
    clients.forEach(GatewayClient::close);
  }

  @Test
  void download_concurrentMaxSizeFiles_fitsInHeap() {
    fixture.telegram.addFile("huge", createPng(20_000_000));
    fixture.telegram.addFile("large", createPng(9 * MB));
    fixture.telegram.addFile("text", "語".repeat(MB / 3).getBytes(StandardCharsets.UTF_8));
    Map<String, Integer> albums = Map.of("huge", 1, "large", 2, "text", 20);

    int userId = 100;
    for (String file : new TreeSet<>(albums.keySet())) {
      for (int i = 0; i < 5; i++, userId++) {
        for (int item = 0; item < albums.get(file); item++) {
          ObjectNode message =
              fixture
                  .telegram
                  .createMessage(userId, userId, "")
                  .put("caption", "look")
                  .put("media_group_id", "album" + userId);
          message.remove("text");
          message
              .putObject("document")
              .put("file_id", file)
              .put("file_unique_id", file)
              .put("file_name", file);
          fixture.telegram.deliverMessage(message);
        }
      }
    }

    for (int chat = 100; chat < userId; chat++) {
      fixture.awaitSentText(chat, "ok");
    }
    // Oversized images are re-encoded, so only the text albums exceed the limit of a model call.
    for (int chat = userId - 5; chat < userId; chat++) {
      fixture.awaitSentText(chat, "is shown only its beginning and its end");
    }
  }

  @Test
  void connect_aboveLimit_rejectsAndEvictsUnauthenticated() throws IOException {
    var idleSockets = new ArrayList<Socket>();
    var clients = new ArrayList<GatewayClient>();
    try (var idle = new IdleClients(gateway.getPort(), 16_360)) {
      for (int i = 0; i < 600; i++) {
        idleSockets.add(new Socket(InetAddress.getLoopbackAddress(), gateway.getPort()));
      }
      assertThatThrownBy(
              () -> Stream.generate(gateway::connectClient).limit(25).forEach(clients::add))
          .hasMessageContaining("TOO_MANY_CONNECTIONS");
      assertThat(idle.countOpenConnections()).isEqualTo(16_360);
      assertThat(clients.getLast().sendAndAwaitReply("crowded", "hello")).isEqualTo("ok");
    } finally {
      clients.forEach(GatewayClient::close);
      for (Socket socket : idleSockets) {
        socket.close();
      }
    }
  }

  @Test
  void flood_oneSender_holdsOnePermitAndIsRateLimited() {
    var heldCalls = new ConcurrentLinkedQueue<ModelCall>();
    fixture.model.setHandler(call -> {
      if (call.getLastText().contains("flood")) {
        heldCalls.add(call);
      } else {
        call.sendAnswer("ok");
      }
    });

    for (int i = 0; i < 2000; i++) {
      fixture.sendTelegramMessage(50, "flood " + i);
    }
    fixture.sendTelegramMessage(51, "hello");

    fixture.awaitSentText(51, "ok");
    fixture.awaitSentText(50, "more than 60 messages a minute");
    assertThat(heldCalls).hasSize(1);
    fixture.model.setHandler(call -> call.sendAnswer("ok"));
    heldCalls.remove().sendAnswer("ok");
  }

  private static String readRejectionReasons() {
    return fixture.database.queryRows("SELECT DISTINCT reason FROM rejection_log").toString();
  }

  private static String awaitResponse(CompletableFuture<JsonNode> response) {
    return response
        .handle((payload, error) -> String.valueOf(error == null ? payload : error))
        .join();
  }

  private static Map<String, Object> createSendParams(
      String session, String text, List<?> attachments) {
    return Map.of(
        "sessionKey",
        session,
        "message",
        text,
        "idempotencyKey",
        UUID.randomUUID().toString(),
        "attachments",
        attachments);
  }

  private static Map<String, String> createImageAttachment(int size) {
    return Map.of(
        "mimeType", "image/png", "content", Base64.getEncoder().encodeToString(createPng(size)));
  }

  private static byte[] createPng(int size) {
    var png = new ByteArrayOutputStream();
    try {
      ImageIO.write(new BufferedImage(3, 2, BufferedImage.TYPE_INT_RGB), "png", png);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Arrays.copyOf(png.toByteArray(), size);
  }
}
