package dev.laneway.app.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gateway processes that share one PostgreSQL server, each with one permit in its main lane. */
@Tag("e2e")
final class ClusterTest {
  private static PostgresServer database;

  @TempDir Path home;
  private final String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
  private final FakeModel model = FakeModel.start();
  private final FakeTelegram telegram = new FakeTelegram();
  private final List<GatewayProcess> nodes = new ArrayList<>();

  @BeforeAll
  static void startDatabase() {
    database = PostgresServer.launch();
  }

  @AfterAll
  static void stopDatabase() {
    database.close();
  }

  @AfterEach
  void stopAll() {
    nodes.forEach(GatewayProcess::close);
    model.close();
    telegram.close();
  }

  private GatewayProcess prepareNode(String name) throws IOException {
    var node =
        GatewayProcess.fromClasspath(Files.createDirectory(home.resolve(name)))
            .withModel(model.getBaseUrl());
    nodes.add(node);
    return node.configure("{agents: {defaults: {maxConcurrent: 1}}}");
  }

  private GatewayProcess configurePostgres(GatewayProcess node, String name) {
    return node.configure(
        "{storage: {url: '%s', schema: '%s', node: '%s'}}"
            .formatted(database.getUrl(), schema, name));
  }

  private GatewayProcess startNode(String name) throws IOException {
    return configurePostgres(prepareNode(name), name).start();
  }

  private GatewayProcess startWithTelegram(String name) throws IOException {
    return configurePostgres(prepareNode(name), name)
        .configure(
            "{channels: {telegram: {botToken: '%s', apiRoot: '%s', dmPolicy: 'open', allowFrom: ['*']}}}"
                .formatted(FakeTelegram.TOKEN, telegram.url()))
        .start();
  }

  private static String awaitAnswer(GatewayProcess node, String runId) {
    return GatewayClient.extractText(node.getClient().awaitTerminalEvent(runId).path("message"));
  }

  private List<String> listTelegramTexts() {
    return telegram.getChats().getSentMessages().stream().map(SentTelegramMessage::text).toList();
  }

  @Test
  void retry_sessionOwnedByOtherNode_runsThereAfterActiveRun() throws Exception {
    GatewayProcess owner = startNode("one");
    GatewayProcess other = startNode("two");
    String failedRunId = owner.getClient().sendMessage("main", "fails");
    model.awaitNextCall().sendError(400, "the request is invalid");
    owner.getClient().awaitTerminalEvent(failedRunId);
    owner.getClient().sendMessage("main", "holds the session");
    ModelCall activeCall = model.awaitNextCall();
    var params =
        Map.of(
            "number",
            other
                .getClient()
                .callMethod("messages.search", Map.of("query", "fails"))
                .at("/messages/0/number")
                .asLong());

    other.getClient().callMethod("messages.retry", params);
    assertThat(other.getClient().callMethod("messages.why", params).path("headline").asText())
        .contains("behind the active run");
    activeCall.sendAnswer("done");
    model.awaitNextCall().sendAnswer("second attempt");

    await()
        .untilAsserted(() ->
            assertThat(
                    other.getClient().callMethod("messages.why", params).path("headline").asText())
                .contains("after a retry"));
    assertThat(model.getCallCount()).isEqualTo(3);
  }

  @Test
  void why_sessionTakenFromSharedQueue_showsLaneAndNoRestart() throws Exception {
    GatewayProcess node = startNode("one");
    node.getClient().sendMessage("agent:main:web:a", "holds the permit");
    ModelCall activeCall = model.awaitNextCall();
    node.getClient().sendMessage("agent:main:web:b", "waits");
    var params =
        Map.of(
            "number",
            node.getClient()
                .callMethod("messages.search", Map.of("query", "waits"))
                .at("/messages/0/number")
                .asLong());
    await()
        .untilAsserted(() ->
            assertThat(node.getClient().callMethod("messages.why", params).toString())
                .contains("lane main on any node"));
    activeCall.sendAnswer("done");
    model.awaitNextCall();

    assertThat(node.getClient().callMethod("messages.why", params).toString())
        .doesNotContain("requeued");
  }

  @Test
  void run_fromOtherNode_canBeSteeredObservedAndStopped() throws Exception {
    GatewayProcess firstNode = startNode("one");
    GatewayProcess secondNode = startNode("two");
    String first = firstNode.getClient().sendMessage("s", "first");
    ModelCall call = model.awaitNextCall().streamText("long " + "é😀".repeat(4000));
    await()
        .until(() ->
            secondNode.getClient().getChatEvents(first).stream()
                .anyMatch(event -> event.path("deltaText").asText().endsWith("😀")));
    assertThat(
            secondNode
                .getClient()
                .callMethod("sessions.list", Map.of())
                .at("/sessions/0/hasActiveRun")
                .asBoolean())
        .isTrue();

    String steer = secondNode.getClient().sendMessage("s", "and this");
    secondNode.getClient().sendMessage("s", "and this", steer);
    secondNode.getClient().sendAndAwaitReply("s", "/status");
    call.callTool("none", "{}");
    ModelCall steered = model.awaitNextCall();
    assertThat(steered.getLastText()).isEqualTo("and this");

    JsonNode stopped = secondNode.getClient().callMethod("chat.abort", Map.of("sessionKey", "s"));
    assertThat(stopped.path("runIds"))
        .map(JsonNode::asText)
        .containsExactlyInAnyOrder(first, steer);
    assertThat(steered.getCancellation()).succeedsWithin(Duration.ofSeconds(10));
    assertThat(secondNode.getClient().awaitTerminalEvent(steer).path("state").asText())
        .isEqualTo("aborted");
  }

  @Test
  void revokeGuest_onOtherNode_closesSocketAndCancelsMessages() throws Exception {
    GatewayProcess firstNode = startNode("one");
    GatewayProcess secondNode = startNode("two");
    String link =
        firstNode
            .getClient()
            .callMethod("invites.create", Map.of("name", "Ada"))
            .path("url")
            .asText();
    try (var guest =
        GatewayClient.connect(secondNode.getPort(), link.substring(link.indexOf('=') + 1))) {
      String key = guest.callMethod("chat.info", Map.of()).path("keyPrefix").asText() + "main";
      String running = guest.sendMessage(key, "first");
      ModelCall call = model.awaitNextCall();
      String waiting = guest.sendMessage(key, "/queue followup second");
      firstNode.getClient().callMethod("invites.revoke", Map.of("name", "Ada"));
      assertThat(guest.awaitClose()).isEqualTo(1008);
      assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(10));
      assertThat(firstNode.getClient().awaitTerminalEvent(waiting).path("outcome").asText())
          .isEqualTo("cancelled");
      assertThat(firstNode.getClient().awaitTerminalEvent(running).path("errorMessage").asText())
          .contains("revoked its sender's invitation");
    }
  }

  @Test
  void send_toOneNode_distributesInFifoOrder() throws Exception {
    GatewayProcess firstNode = startNode("one");
    startNode("two");
    List<String> runs =
        IntStream.range(0, 5)
            .mapToObj(i -> firstNode.getClient().sendMessage("s" + i, "m" + i))
            .toList();
    ModelCall blockingCall = model.awaitNextCall();
    for (int i = 1; i < 5; i++) {
      ModelCall next = model.awaitNextCall();
      assertThat(next.getLastText()).isEqualTo("m" + i);
      assertThat(model.getCallCount()).isEqualTo(i + 1);
      next.sendAnswer("re m" + i);
      assertThat(awaitAnswer(firstNode, runs.get(i))).isEqualTo("re m" + i);
    }
    blockingCall.sendAnswer("re m0");
    firstNode.getClient().awaitTerminalEvent(runs.getFirst());
    assertThat(database.executeQuery("SELECT node FROM " + schema + ".messages ORDER BY id"))
        .containsExactly("one", "two", "two", "two", "two");
    await()
        .until(() ->
            database
                .executeQuery(
                    "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'")
                .isEmpty());
  }

  @Test
  void telegram_leaderKilled_failsOver() throws Exception {
    GatewayProcess firstNode = startWithTelegram("one");
    await().until(() -> telegram.getOpenPollCount() == 1);
    GatewayProcess secondNode = startWithTelegram("two");
    String blockingRunId = firstNode.getClient().sendMessage("s", "holds the only permit");
    ModelCall blockingCall = model.awaitNextCall();
    telegram.deliverMessage(telegram.createMessage(7, 7, "hello"));
    ModelCall call = model.awaitNextCall().streamText("so far");
    await().until(() -> telegram.getChats().findDraft(7, 0).equals(Optional.of("so far")));
    call.sendAnswer(", and the rest");
    await().until(() -> listTelegramTexts().equals(List.of("so far, and the rest")));
    assertThat(secondNode.readLog()).doesNotContain("now serves");
    // The next leader would repeat a send whose result is not committed.
    await()
        .until(() ->
            database
                .executeQuery("SELECT id FROM " + schema + ".outbox WHERE state <> 'sent'")
                .isEmpty());

    firstNode.kill();
    assertThat(blockingCall.getCancellation()).succeedsWithin(Duration.ofSeconds(10));
    model.setHandler(next -> next.sendAnswer("re " + next.getLastText()));
    telegram.deliverMessage(telegram.createMessage(7, 7, "again"));
    assertThat(awaitAnswer(secondNode, blockingRunId)).isEqualTo("re holds the only permit");
    await().until(() -> listTelegramTexts().equals(List.of("so far, and the rest", "re again")));
  }

  @Test
  void terminate_queuedMessages_runOnOtherNode() throws Exception {
    GatewayProcess firstNode = startNode("one");
    GatewayProcess secondNode = startNode("two");
    firstNode.getClient().sendAndAwaitReply("s", "/queue followup debounce:0");
    List<String> runs =
        Stream.of("a", "b", "c").map(text -> firstNode.getClient().sendMessage("s", text)).toList();
    ModelCall call = model.awaitNextCall();
    model.setHandler(next -> next.sendAnswer("re " + next.getLastText()));
    firstNode.getProcess().destroy();
    await().until(() -> firstNode.readLog().contains("Stopping"));
    call.sendAnswer("re a");

    assertThat(runs)
        .map(run -> awaitAnswer(secondNode, run))
        .containsExactly("re a", "re b", "re c");
    assertThat(model.getCallCount()).isEqualTo(3);
  }

  @Test
  void send_databaseDown_isRejectedAndWorkResumes() throws Exception {
    GatewayProcess firstNode = startNode("one");
    String run = firstNode.getClient().sendMessage("s", "before");
    ModelCall call = model.awaitNextCall();
    database.stop();
    try {
      assertThat(call.getCancellation()).succeedsWithin(Duration.ofSeconds(10));
      assertThatThrownBy(() -> firstNode.getClient().sendMessage("s", "during"))
          .hasMessageContaining("cannot be reached");
      assertThat(getReadinessStatus(firstNode)).isEqualTo(503);
    } finally {
      model.setHandler(next -> next.sendAnswer("re " + next.getLastText()));
      database.start();
    }
    assertThat(awaitAnswer(firstNode, run)).isEqualTo("re before");
    assertThat(getReadinessStatus(firstNode)).isEqualTo(200);
  }

  @Test
  void run_readConnectionsRefused_isAnswered() throws Exception {
    database.executeQuery(
        "CREATE ROLE %1$s LOGIN; CREATE SCHEMA %1$s AUTHORIZATION %1$s".formatted(schema));
    GatewayProcess node =
        configurePostgres(prepareNode("one"), "one")
            .configure("{storage: {url: '%s?user=%s'}}".formatted(database.getUrl(), schema))
            .start();
    model.setHandler(call -> call.sendAnswer("re " + call.getLastText()));
    node.getClient().sendAndAwaitReply("s", "first");
    database.executeQuery("ALTER ROLE %s CONNECTION LIMIT 0".formatted(schema));
    assertThat(
            database.executeQuery(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '%s' AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')"
                    .formatted(schema)))
        .contains("t");

    assertThat(node.getClient().sendAndAwaitReply("s", "second")).isEqualTo("re second");
  }

  @Test
  void doctor_latin1Database_namesEncoding() throws Exception {
    database.executeQuery(
        "CREATE DATABASE %s ENCODING 'LATIN1' TEMPLATE template0".formatted(schema));
    GatewayProcess node =
        prepareNode("one")
            .configure("{storage: {url: '%s?dbname=%s'}}".formatted(database.getUrl(), schema));

    GatewayProcess.CommandResult result = node.runCommand("doctor");

    assertThat(result.stdout()).contains("encoding LATIN1");
    assertThat(result.exitCode()).isOne();
  }

  private static int getReadinessStatus(GatewayProcess node) throws IOException {
    var url = URI.create("http://127.0.0.1:" + node.getPort() + "/readyz").toURL();
    return ((HttpURLConnection) url.openConnection()).getResponseCode();
  }

  @Test
  void terminalEvent_listenerDisconnected_isReplayed() throws Exception {
    GatewayProcess firstNode = startNode("one");
    GatewayProcess secondNode = startNode("two");
    String run = firstNode.getClient().sendMessage("s", "hello");
    ModelCall call = model.awaitNextCall().streamText("re");
    await().until(() -> !secondNode.getClient().getChatEvents(run).isEmpty());
    String listener =
        " FROM pg_stat_activity WHERE application_name = 'laneway two' AND query ~ '^(LISTEN|SELECT"
            + " 1$)'";
    assertThat(database.executeQuery("SELECT pg_terminate_backend(pid)" + listener))
        .containsExactly("t");
    call.sendAnswer(" hello");
    assertThat(awaitAnswer(secondNode, run)).isEqualTo("re hello");
  }

  @Test
  void cronJob_creatorNodeKilled_firesOnce() throws Exception {
    GatewayProcess firstNode = startNode("one");
    startNode("two");
    startNode("three");
    model.setHandler(call -> call.sendAnswer("done"));
    firstNode
        .getClient()
        .callMethod(
            "cron.add", Map.of("at", Instant.now().plusSeconds(2).toString(), "text", "report"));
    firstNode.kill();
    await()
        .until(() ->
            database
                .executeQuery("SELECT outcome FROM " + schema + ".messages")
                .contains("answered"));
    assertThat(database.executeQuery("SELECT COUNT(*) FROM " + schema + ".messages"))
        .containsExactly("1");
  }

  @Test
  void storageCopy_unfinishedMessages_copiesEverything() throws Exception {
    GatewayProcess node = prepareNode("one").start();
    model.enqueueHandlers(call -> call.sendAnswer("re \0first"));
    var attachment =
        Map.of(
            "fileName",
            "a.txt",
            "mimeType",
            "text/plain",
            "content",
            Base64.getEncoder().encodeToString("attached".getBytes(StandardCharsets.UTF_8)));
    node.getClient()
        .callMethod(
            "chat.send",
            Map.of(
                "sessionKey",
                "s",
                "message",
                "first",
                "idempotencyKey",
                "1",
                "attachments",
                List.of(attachment)));
    node.getClient().awaitTerminalEvent("1");
    node.getClient().sendMessage("s", "second");
    model.awaitNextCall();
    configurePostgres(node, "one");
    assertThat(node.runCommand("storage", "copy").stderr()).contains("in use by another gateway");
    node.kill();

    GatewayProcess.CommandResult copy = node.runCommand("storage", "copy");
    assertThat(copy.stderr()).contains("100%");
    assertThat(copy.exitCode()).isZero();
    assertThat(node.runCommand("storage", "copy").stderr()).contains("already holds data");
    node.start();
    ModelCall resumed = model.awaitNextCall();
    assertThat(resumed.getMessages())
        .map(ModelCall.RequestMessage::text)
        .satisfiesExactly(
            text -> assertThat(text).contains("first", "attached"),
            text -> assertThat(text).isEqualTo("re \0first"),
            text -> assertThat(text).isEqualTo("second"));
    resumed.sendAnswer("re second");
    assertThat(node.getClient().sendAndAwaitReply("other", "/whoami")).contains("an owner");
  }
}
