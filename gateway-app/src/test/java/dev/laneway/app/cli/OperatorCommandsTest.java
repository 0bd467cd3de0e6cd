package dev.laneway.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DatabaseReader;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.BotApiError;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands against one shared gateway. Each test uses its own senders and sessions. */
final class OperatorCommandsTest {
  private static final long GROUP_CHAT_ID = -500;
  private static final String CLEAR_SCREEN = "\033[2J\2332J";

  @TempDir static Path home;
  private static FakeModel model;
  private static FakeTelegram telegram;
  private static GatewayProcess gateway;
  private static CliRunner cli;

  @BeforeAll
  static void startGateway() {
    model = FakeModel.start();
    telegram = new FakeTelegram();
    gateway =
        GatewayProcess.fromClasspath(home)
            .withModel(model.getBaseUrl())
            .configure(
                """
                {messages: {queue: {mode: 'followup', debounceMs: 0}},
                 channels: {telegram: {botToken: '%s', apiRoot: '%s', pacing: false, streaming: 'off',
                   allowFrom: [9001, 9002, 9003, 9004, 9005, 9006], groups: {'-500': {requireMention: false}}}}}
                """
                    .formatted(FakeTelegram.TOKEN, telegram.url()))
            .start();
    cli = new CliRunner(gateway);
  }

  @AfterAll
  static void stopGateway() {
    gateway.close();
    telegram.close();
    model.close();
  }

  @BeforeEach
  void configureEchoModel() {
    model.setHandler(call -> call.sendAnswer("re " + call.getLastText()));
  }

  /** A pending run or send would take the next test's permit or injected fault. */
  @AfterEach
  void awaitIdleGateway() {
    var database = new DatabaseReader(gateway.getStateDirectory());
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> database.countUnfinished() == 0);
  }

  @Test
  void pairing_approveThenRevoke_cancelsQueuedMessages() throws Exception {
    ObjectNode firstMessage = telegram.createMessage(7001, 7001, "let me in " + CLEAR_SCREEN);
    firstMessage.withObjectProperty("from").put("first_name", "Ada" + CLEAR_SCREEN);
    sendAndAwaitReply(firstMessage);
    String code = cli.runAsJson("pairing").at("/requests/0/code").asText();
    assertThat(cli.runSuccessfully("why", "ada"))
        .contains("Rejected: the sender is not paired.", "laneway pairing approve " + code)
        .doesNotContain("let me in", "\033", "\233");
    assertThat(cli.runSuccessfully("pairing", "list"))
        .contains(code, "let me in")
        .doesNotContain("\033", "\233");
    assertThat(cli.runSuccessfully("pairing", "list", "--json")).doesNotContain("\033", "\233");

    model.holdCalls();
    assertThat(cli.runSuccessfully("pairing", "approve", "telegram", code.toLowerCase(Locale.ROOT)))
        .contains("telegram:7001");
    ModelCall activeCall = model.awaitNextCall();
    assertThat(cli.runSuccessfully("why", "7001"))
        .contains("initially rejected", "admitted", "the agent is working on it");
    assertThat(cli.runAsJson("why", "--list", "9", "--person", "7001")).hasSize(1);

    telegram.deliverMessage(telegram.createMessage(7001, 7001, "second"));
    telegram.deliverMessage(telegram.createMessage(7001, 7001, "third"));
    waitUntilOutputContains("behind 2 earlier messages", "why", "7001");
    assertThat(cli.runSuccessfully("status"))
        .contains("1 of 4 permits in use", "2 waiting", "third")
        .doesNotContain("\033");
    int callCount = model.getCallCount();

    assertThat(cli.runSuccessfully("pairing", "revoke", "telegram:7001"))
        .contains("cancelled 3 messages");
    assertThat(activeCall.getCancellation()).succeedsWithin(Duration.ofSeconds(10));
    assertThat(cli.runSuccessfully("why", "third"))
        .contains("No answer", "revoked its sender's pairing");
    assertThat(model.getCallCount()).isEqualTo(callCount);
    assertThat(cli.runExpectingFailure("pairing", "revoke", "telegram:7001"))
        .contains("is not paired");
    assertThat(cli.runExpectingFailure("pairing", "approve", code))
        .contains("No request has the code");

    telegram.deliverMessage(telegram.createMessage(7001, 7001, "again"));
    waitUntilOutputContains("laneway pairing approve", "why", "7001");
    cli.runSuccessfully(
        "pairing", "reject", cli.runAsJson("pairing", "list").at("/requests/0/code").asText());
    assertThat(cli.runSuccessfully("why", "7001")).contains("code is no longer valid");
  }

  @Test
  void retry_failedMessages_answersEachOnceAndWhyShowsBothAttempts() throws Exception {
    String since = Instant.now().toString();
    model.setHandler(call -> call.sendError(400, "the request is invalid"));
    sendAndAwaitReply(telegram.createMessage(9006, 9006, "first failure"));
    sendAndAwaitReply(telegram.createMessage(9006, 9006, "second failure"));
    String number = cli.runAsJson("why", "first failure").at("/message/number").asText();
    assertThat(cli.runSuccessfully("why", number)).contains("laneway retry " + number);
    configureEchoModel();

    cli.runSuccessfully("retry", number);
    waitUntilOutputContains("after a retry", "why", number);
    assertThat(cli.runSuccessfully("why", number))
        .containsSubsequence(
            "failed",
            "the request is invalid",
            "notice",
            "requested by an operator",
            "answered",
            "reply");
    assertThat(cli.runExpectingFailure("retry", number)).contains("its outcome is answered");
    assertThat(cli.runAsJson("retry", "--since", since).path("retried")).hasSize(1);
    waitUntilOutputContains("after a retry", "why", "second failure");
    assertThat(cli.runSuccessfully("retry", "--since", since)).contains("No message has failed");
    assertThat(cli.runExpectingFailure("retry", "999999")).contains("not in the store");
  }

  @Test
  void why_unlistedGroup_showsConfigKeyOnlyToOperator() {
    telegram.deliverMessage(telegram.createMessage(-777, 9001, "hello room"));
    waitUntilOutputContains("Add channels.telegram.groups.\"-777\": {}.", "why", "-777");
    assertThat(cli.runSuccessfully("why", "--chat", "telegram:-777"))
        .contains("the group chat is not listed");
    assertThat(sendAndAwaitReply(telegram.createMessage(9001, 9001, "/why")))
        .contains("the group chat is not listed")
        .doesNotContain("channels.");
  }

  @Test
  void whyChatCommand_otherSendersAndChats_areHidden() {
    model.enqueueHandlers(call -> call.sendError(400, "provider-secret"));
    sendAndAwaitReply(telegram.createMessage(9002, 9002, "a private matter"));
    assertThat(cli.runSuccessfully("why", "--person", "telegram:9002"))
        .contains("failed", "provider-secret");
    assertThat(sendAndAwaitReply(telegram.createMessage(9002, 9002, "/why")))
        .contains("a private matter", "No answer", "followup")
        .doesNotContain("provider-secret", "agent:main");

    sendAndAwaitReply(telegram.createMessage(GROUP_CHAT_ID, 9003, "someone else's"));
    assertThat(sendAndAwaitReply(telegram.createMessage(GROUP_CHAT_ID, 9002, "/why")))
        .contains("no recent message of yours");
    assertThat(sendAndAwaitReply(telegram.createMessage(GROUP_CHAT_ID, 9003, "/why")))
        .contains("someone else's", "Answered in");
    assertThat(sendAndAwaitReply(telegram.createMessage(GROUP_CHAT_ID, 9003, "/why 2")))
        .contains("only your last 1 message");
  }

  @Test
  void outboxRetry_undeliverableReply_deliversIt() throws Exception {
    telegram.failNext(
        "sendMessage", new BotApiError(403, "Forbidden: bot was blocked by the user"));
    telegram.deliverMessage(telegram.createMessage(9004, 9004, "anyone there"));
    waitUntilOutputContains("Answered, but the reply could not be delivered", "why", "9004");
    String send = cli.runAsJson("outbox").at("/0/number").asText();
    assertThat(cli.runSuccessfully("why", "9004"))
        .contains("blocked", "laneway outbox retry " + send);
    assertThat(gateway.getClient().callMethod("outbox.list", Map.of()).path("sends"))
        .isEqualTo(cli.runAsJson("outbox", "list"));

    cli.runSuccessfully("outbox", "discard", send);
    assertThat(cli.runAsJson("outbox", "list")).isEmpty();
    cli.runSuccessfully("outbox", "retry", send);
    waitUntilOutputContains("reply sent after 2 attempts", "why", "9004");
    assertThat(listSentTexts(9004)).containsExactly("re anyone there");
    assertThat(cli.runExpectingFailure("outbox", "retry", send)).contains("already been delivered");
  }

  @Test
  void sessionsDelete_redeliveredMessage_isStillDeduplicated() throws Exception {
    String key = "telegram:direct:9005";
    JsonNode secret = telegram.createMessage(9005, 9005, "my 100% secret");
    sendAndAwaitReply(secret);
    waitUntilOutputContains("reply sent", "why", "100% SECRET");
    assertThat(cli.runSuccessfully("sessions")).contains(key, "my 100% secret");
    assertThat(cli.runSuccessfully("sessions", "show", key)).contains("re my 100% secret");
    assertThat(cli.runSuccessfully("sessions", "export", key))
        .contains("## assistant", "> re my 100% secret");
    assertThat(cli.runSuccessfully("sessions", "export", key, "--json").lines()).hasSize(2);
    assertThat(cli.runExpectingFailure("sessions", "delete", key)).contains("--yes");

    cli.runSuccessfully("sessions", "delete", key, "--yes");
    assertThat(cli.runExpectingFailure("sessions", "show", key)).contains("There is no session");
    assertThat(cli.runExpectingFailure("why", "100% secret")).contains("No such message");
    assertThat(cli.runSuccessfully("why", "9005")).contains("has since been deleted");

    model.holdCalls();
    telegram.deliverMessage(secret);
    telegram.deliverMessage(telegram.createMessage(9005, 9005, "anew"));
    ModelCall call = model.awaitNextCall();
    assertThat(call.getBody().toString()).contains("anew").doesNotContain("100% secret");
    assertThat(cli.runExpectingFailure("sessions", "delete", key, "--yes")).contains("is in use");
    call.sendAnswer("done");
  }

  @Test
  void sessionsExport_multiplePages_printsEachEntryOnce(@TempDir Path otherDirectory) {
    var otherCli = new CliRunner(GatewayProcess.fromClasspath(otherDirectory));
    String key = "agent:main:long";
    List<Long> positions = LongStream.rangeClosed(1, 450).boxed().toList();
    try (Store store =
        SqlStore.openSqlite(otherCli.gateway().getStateDirectory().resolve("laneway.db"))) {
      Store.WriteTransaction transaction = store.begin();
      transaction
          .tables()
          .sessions()
          .insert(SessionRow.empty(key).withLastPosition(positions.getLast()));
      for (long position : positions) {
        transaction
            .tables()
            .history()
            .append(key, new HistoryItem(position, Instant.EPOCH, new Entry.Reset()));
      }
      transaction.commit();
    }

    assertThat(
            otherCli
                .runSuccessfully("sessions", "export", "long", "--json")
                .lines()
                .map(line -> Json.parse(line).path("position").asLong()))
        .isEqualTo(positions);
  }

  @Test
  void send_printsAnswerOrFailureReason() throws Exception {
    assertThat(cli.runSuccessfully("send", "--id", "job-1", "good", "morning"))
        .isEqualTo("re good morning\n");
    int callCount = model.getCallCount();
    assertThat(cli.runSuccessfully("send", "--id", "job-1", "good", "morning"))
        .isEqualTo("re good morning\n");
    assertThat(model.getCallCount()).isEqualTo(callCount);

    assertThat(cli.runSuccessfully("send", "x" + CLEAR_SCREEN))
        .startsWith("re x")
        .doesNotContain("\033", "\233");
    assertThat(cli.runAsJson("send", "x" + CLEAR_SCREEN).path("text").asText())
        .isEqualTo("re x" + CLEAR_SCREEN);

    model.enqueueHandlers(call -> call.sendError(400, "no"));
    assertThat(cli.runExpectingFailure("send", "--id", "job-2", "hm"))
        .contains("No answer (failed)", "laneway why --id job-2");
    assertThat(cli.runSuccessfully("why", "--id", "job-2")).contains("failed");
    assertThat(cli.run("send", "--timeout", "30", "hm").exitCode()).isEqualTo(2);
    assertThat(cli.run("send", "/queue followup cap:0 hi").stderr()).contains("is ignored");
  }

  @Test
  void send_inputWithBomAndCrlf_normalizesText() throws Exception {
    Path input = Files.writeString(home.resolve("input"), "\uFEFFgrüß\r\ndich\r\n");
    Process send =
        gateway.createProcessBuilder(List.of("send")).redirectInput(input.toFile()).start();
    assertThat(new String(send.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .isEqualTo("re grüß\ndich\n");
    assertThat(send.waitFor()).isZero();
  }

  @Test
  void adminMethods_invitedGuest_areForbidden() throws Exception {
    cli.runSuccessfully("send", "a needle for the dashboard");
    JsonNode match =
        gateway
            .getClient()
            .callMethod("messages.search", Map.of("query", "NEEDLE"))
            .at("/messages/0");
    assertThat(
            gateway
                .getClient()
                .callMethod("messages.why", Map.of("number", match.path("number")))
                .path("steps"))
        .extracting(event -> event.path("what").asText())
        .containsExactly("received", "gate", "mode", "wait", "run", "outcome");
    JsonNode buckets =
        gateway.getClient().callMethod("admin.status", Map.of()).at("/series/buckets");
    assertThat(buckets).hasSize(60).anyMatch(bucket -> bucket.path("ended").asInt() > 0);

    String link = cli.runSuccessfully("invite", "Grace", "H").strip();
    try (var guest =
        GatewayClient.connect(gateway.getPort(), link.substring(link.lastIndexOf('=') + 1))) {
      for (String method :
          List.of(
              "admin.status",
              "messages.search",
              "pairing.list",
              "outbox.list",
              "sessions.delete")) {
        assertThatThrownBy(() -> guest.callMethod(method, Map.of("key", "main")))
            .hasMessageContaining("FORBIDDEN");
      }
      assertThat(cli.runSuccessfully("invite", "list")).contains("Grace H");
      cli.runSuccessfully("invite", "revoke", "Grace", "H");
      assertThat(guest.awaitClose()).isPositive();
    }
    assertThat(cli.runSuccessfully("open")).contains("/#code=");
  }

  @Test
  void restore_onlineBackup_resumesUnfinishedRun(@TempDir Path otherDirectory) throws Exception {
    cli.runSuccessfully("send", "--session", "kept", "before");
    model.holdCalls();
    gateway.getClient().sendMessage("kept", "during", "during");
    ModelCall blockedCall = model.awaitNextCall();
    String backup = cli.runAsJson("backup", otherDirectory.toString()).path("file").asText();
    blockedCall.sendAnswer("only in the original");
    assertThat(Files.getPosixFilePermissions(Path.of(backup))).hasSize(2);
    assertThat(cli.runExpectingFailure("backup", backup)).contains("exists already");
    assertThat(cli.runExpectingFailure("restore", backup)).contains("Stop it first");

    try (var secondGateway =
        GatewayProcess.fromClasspath(otherDirectory).withModel(model.getBaseUrl())) {
      var otherCli = new CliRunner(secondGateway);
      Files.writeString(
          secondGateway.getStateDirectory().resolve("laneway.db"), "a damaged database");
      Path truncatedBackup =
          Files.write(
              otherDirectory.resolve("half.db"),
              Arrays.copyOf(Files.readAllBytes(Path.of(backup)), 20_000));
      assertThat(otherCli.runExpectingFailure("restore", truncatedBackup.toString()))
          .contains("is no usable backup");
      assertThat(Path.of(otherCli.runAsJson("restore", backup).path("previous").asText()))
          .hasContent("a damaged database");

      assertThat(otherCli.runSuccessfully("why", "during")).contains("The gateway is not running");
      assertThat(otherCli.run("status"))
          .matches(
              result -> result.exitCode() == 3 && result.stdout().contains("1 without an outcome"));
      try (var _ = otherCli.startGateway()) {
        model.awaitNextCall().sendAnswer("resumed");
        assertThat(
                otherCli.runSuccessfully("send", "--session", "kept", "--id", "during", "during"))
            .isEqualTo("resumed\n");
        assertThat(otherCli.runSuccessfully("sessions", "show", "kept"))
            .contains("re before")
            .doesNotContain("original");
      }
    }
  }

  private static void waitUntilOutputContains(String text, String... command) {
    await()
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(() -> assertThat(cli.run(command).stdout()).contains(text));
  }

  private static String sendAndAwaitReply(JsonNode message) {
    long chat = message.at("/chat/id").asLong();
    int initialCount = listSentTexts(chat).size();
    telegram.deliverMessage(message);
    return await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> listSentTexts(chat), sent -> sent.size() > initialCount)
        .get(initialCount);
  }

  private static List<String> listSentTexts(long chat) {
    return telegram.getChats().getSentMessages().stream()
        .filter(sent -> sent.chat() == chat)
        .map(SentTelegramMessage::text)
        .toList();
  }
}
