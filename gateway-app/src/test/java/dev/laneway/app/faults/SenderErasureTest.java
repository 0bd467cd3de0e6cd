package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Erases telegram:4008, each of whose texts contains {@link #SECRET}. The model repeats its whole
 * prompt.
 */
@Tag("e2e")
@Timeout(180)
final class SenderErasureTest {
  private static final long ERASED = 4008;
  private static final String ERASED_ID = "telegram:4008";
  private static final long OTHER = 40089;
  private static final long GROUP = -100;
  private static final String SECRET = "xylophone";

  enum Mode {
    SQLITE_RUNNING,
    SQLITE_STOPPED,
    POSTGRES
  }

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource
  void erase_senderWithEveryKindOfData_leavesNoneOfItAndKeepsOthers(Mode mode) throws Exception {
    try (PostgresServer postgres = mode == Mode.POSTGRES ? PostgresServer.launch() : null;
        var fixture = new GatewayFixture(home)) {
      var cli = new CliRunner(fixture.gateway);
      Path state = fixture.gateway.getStateDirectory();
      fixture.gateway.configure(
          "{cron: {tool: 'everyone'}, commands: {ownerAllowFrom: ['telegram:%d']}, channels: {telegram: {dmPolicy: 'pairing', groupPolicy: 'open', pacing: false, allowFrom: null}}}"
              .formatted(OTHER));
      if (postgres != null) {
        fixture.gateway.configure("{storage: {url: '%s'}}".formatted(postgres.getUrl()));
      }
      try (var _ = cli.startGateway()) {
        createData(fixture, cli);
        assertExportIsComplete(cli);
        if (postgres == null) {
          cli.runSuccessfully("backup", state.resolve("before-upgrade-format-2.db").toString());
        }
        assertThat(cli.runExpectingFailure("users", "erase", ERASED_ID))
            .contains("Add --yes", "cron jobs: 1", "paired senders: 1");
        assertThat(listFilesContaining(postgres, state, SECRET)).isNotEmpty();
        if (mode != Mode.SQLITE_STOPPED) {
          assertErasureIsComplete(cli, postgres, state);
        }
      }
      if (mode == Mode.SQLITE_STOPPED) {
        assertErasureIsComplete(cli, postgres, state);
      }

      try (var _ = cli.startGateway()) {
        fixture.model.holdCalls();
        fixture.telegram.deliverMessage(createMention(fixture, OTHER, "what now?"));
        ModelCall call = fixture.model.awaitNextCall();
        assertThat(call.getMessages().toString())
            .contains("what was said?", "a harmless remark", "is that so?")
            .doesNotContain(SECRET);
        call.sendAnswer("nothing");
        fixture.awaitSentText(GROUP, "nothing");
        assertThat(
                cli.runSuccessfully("sessions", "export", "telegram:group:" + GROUP, "--json")
                    .lines())
            .doesNotHaveDuplicates();
        assertThat(cli.runSuccessfully("usage", "--by", "sender"))
            .contains("telegram:" + OTHER)
            .doesNotContain(ERASED_ID + " ");
        assertThat(cli.runExpectingFailure("users", "export", ERASED_ID))
            .contains("Nothing is stored");
      }
    }
  }

  @Test
  void erase_senderWithOnlyChannelState_removesTheirEntries() {
    String scope = "channel/whatsappweb/default";
    try (var gateway = GatewayProcess.fromClasspath(home)) {
      Path database = gateway.getStateDirectory().resolve("laneway.db");
      try (Store store = SqlStore.openSqlite(database)) {
        Store.WriteTransaction transaction = store.begin();
        transaction.tables().keyValues().put(scope, "device/session/15550123.0", "key");
        transaction.tables().keyValues().put(scope, "device/session/15550124.0", "key");
        transaction.commit();
      }
      var cli = new CliRunner(gateway);

      assertThat(cli.runExpectingFailure("users", "erase", "whatsappweb:15550123"))
          .contains("Add --yes", "channel state: 1");
      assertThat(cli.runSuccessfully("users", "erase", "--yes", "whatsappweb:15550123"))
          .contains("Erased", "channel state: 1");
      assertThat(cli.runExpectingFailure("users", "erase", "whatsappweb:15550123"))
          .contains("Nothing is stored");
      try (Store store = SqlStore.openSqliteReadOnly(database)) {
        Map<String, String> entries =
            store.read(tables -> tables.keyValues().listWithPrefix(scope, ""));
        assertThat(entries).containsOnlyKeys("device/session/15550124.0");
      }
    }
  }

  private static void createData(GatewayFixture fixture, CliRunner cli)
      throws IOException, InterruptedException {
    fixture.model.setHandler(call -> call.sendAnswer("echo " + call.getLastText()));
    fixture.sendTelegramMessage(ERASED, "my first " + SECRET + " lesson");
    fixture.awaitSentText(ERASED, "pairing");
    cli.runSuccessfully(
        "pairing", "approve", cli.runAsJson("pairing", "list").findValue("code").asText());
    fixture.awaitSentText(ERASED, "lesson");

    fixture.telegram.addFile(
        "document",
        ("notes on the " + SECRET + "\n").repeat(1000).getBytes(StandardCharsets.UTF_8));
    ObjectNode document =
        fixture.telegram.createMessage(ERASED, ERASED, "").put("caption", "read this");
    document.remove("text");
    document
        .putObject("document")
        .put("file_id", "document")
        .put("file_unique_id", "d")
        .put("file_name", SECRET + ".txt")
        .put("mime_type", "text/plain");
    fixture.model.enqueueHandlers(
        call ->
            call.callTool(
                "cron",
                "{\"action\": \"add\", \"every\": \"1d\", \"text\": \"tune the " + SECRET + "\"}"),
        call -> call.sendAnswer("scheduled: " + call.getLastText()));
    fixture.telegram.deliverMessage(document);
    fixture.awaitSentText(ERASED, "scheduled");

    fixture.telegram.deliverMessage(createMention(fixture, ERASED, "who sells a " + SECRET + "?"));
    fixture.awaitSentText(GROUP, "who sells");
    ObjectNode remark =
        fixture.telegram.createMessage(
            GROUP, ERASED, "I play the " + SECRET + "\nand my " + SECRET + " is red");
    fixture.telegram.deliverMessage(remark);
    fixture.telegram.deliverMessage(
        fixture.telegram.createMessage(GROUP, OTHER, "a harmless remark"));
    fixture.telegram.deliverMessage(createMention(fixture, OTHER, "what was said?"));
    fixture.awaitSentText(GROUP, "what was said?");
    fixture.telegram.deliverMessage(
        createMention(fixture, OTHER, "is that so?").set("reply_to_message", remark));
    fixture.awaitSentText(GROUP, "is that so?");
    fixture.model.enqueueHandlers(call -> call.sendAnswer("Somebody is fond of a " + SECRET + "."));
    fixture.telegram.deliverMessage(
        fixture.telegram.createMessage(GROUP, OTHER, "/compact@" + FakeTelegram.USERNAME));
    fixture.awaitSentText(GROUP, "now a summary");
    fixture.telegram.deliverMessage(
        fixture.telegram.createMessage(GROUP, ERASED, "a pending " + SECRET + " remark"));

    fixture.sendTelegramMessage(OTHER, "/usage sender");
    fixture.awaitSentText(OTHER, ERASED_ID);
    fixture.model.holdCalls();
    fixture.sendTelegramMessage(ERASED, "an unanswered " + SECRET + " question");
    fixture.model.awaitNextCall();
  }

  private static ObjectNode createMention(GatewayFixture fixture, long user, String text) {
    ObjectNode message =
        fixture.telegram.createMessage(GROUP, user, "@" + FakeTelegram.USERNAME + " " + text);
    message
        .putArray("entities")
        .addObject()
        .put("type", "mention")
        .put("offset", 0)
        .put("length", FakeTelegram.USERNAME.length() + 1);
    return message;
  }

  private static void assertExportIsComplete(CliRunner cli) throws IOException {
    JsonNode export = cli.runAsJson("users", "export", ERASED_ID);
    assertThat(export.path("messages").toString()).contains("lesson", "who sells");
    assertThat(export.path("history").toString()).contains("lesson", "who sells", "scheduled");
    assertThat(export.path("quotes").toString()).contains("is red");
    assertThat(export.path("groupContext").toString()).contains("a pending");
    assertThat(export.path("cronJobs").toString()).contains("tune the");
    assertThat(export.path("pairedSenders")).hasSize(1);
    assertThat(export.at("/dailyUsage/0/inputTokens").asLong()).isPositive();
    assertThat(
            new String(
                Base64.getDecoder().decode(export.at("/files/0/contentBase64").asText()),
                StandardCharsets.UTF_8))
        .startsWith("notes on the");
    assertThat(export.toString()).doesNotContain("a harmless remark", "what was said?");
  }

  private static void assertErasureIsComplete(CliRunner cli, PostgresServer postgres, Path state)
      throws IOException {
    assertThat(cli.runSuccessfully("users", "erase", ERASED_ID, "--yes"))
        .contains("Erased " + ERASED_ID);
    if (postgres == null) {
      cli.runSuccessfully("backup", state.resolve("new-backup.db").toString());
    }
    assertThat(
            listFilesContaining(postgres, state, SECRET + "|User4008(?!9)|" + ERASED_ID + "(?!9)"))
        .isEmpty();
    assertThat(listFilesContaining(postgres, state, "a harmless remark")).isNotEmpty();
  }

  /**
   * Searches the state directory, which has SQLite's file and log, or else PostgreSQL's data files.
   */
  private static List<String> listFilesContaining(PostgresServer postgres, Path state, String regex)
      throws IOException {
    Path directory = state;
    if (postgres != null) {
      postgres.executeQuery("CHECKPOINT");
      directory = Path.of(postgres.executeQuery("SHOW data_directory").getFirst(), "base");
    }
    // Another process reads, because closing a file would release this process's SQLite locks on
    // it.
    Process grep =
        new ProcessBuilder(
                "grep",
                "--recursive",
                "--text",
                "--only-matching",
                "--perl-regexp",
                "(" + regex + ").{0,40}",
                directory.toString())
            .start();
    return new String(grep.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1)
        .lines()
        .toList();
  }

  @Test
  void erase_codexSession_deletesItsFilesAndKeepsOtherThreads() throws Exception {
    Path tools = Path.of("../target/e2e-tools").toAbsolutePath().normalize();
    try (var fixture =
        new GatewayFixture(
            home,
            (gateway, baseUrl) ->
                gateway.configure(
                    "{agents: {defaults: {runtime: {type: 'codex', command: ['%s'], model: 'fake', baseUrl: '%s', apiKey: 'none', env: {PATH: '%s:/usr/bin:/bin'}}}}}"
                        .formatted(
                            tools.resolve("npm/node_modules/.bin/codex"),
                            baseUrl,
                            tools.resolve("node/bin"))))) {
      fixture.model.allowRepeatedRoles();
      Path state = fixture.gateway.start().getStateDirectory();
      fixture.sendTelegramMessage(ERASED, "my first " + SECRET + " lesson");
      fixture.awaitSentText(ERASED, "lesson");
      fixture.sendTelegramMessage(OTHER, "a harmless remark");
      fixture.awaitSentText(OTHER, "harmless");
      assertThat(listFilesContaining(null, state.resolve("agents"), SECRET)).isNotEmpty();

      assertErasureIsComplete(new CliRunner(fixture.gateway), null, state);

      try (Stream<Path> workspaces = Files.list(state.resolve("agents/main/workspaces"))) {
        assertThat(workspaces).hasSize(1);
      }
      fixture.model.holdCalls();
      fixture.sendTelegramMessage(OTHER, "again");
      ModelCall call = fixture.model.awaitNextCall();
      assertThat(call.getMessages().toString()).contains("a harmless remark", "again");
      call.sendAnswer("done");
      // A clean stop waits for Codex, which would otherwise write while its directory is deleted.
      fixture.gateway.terminate();
    }
  }
}
