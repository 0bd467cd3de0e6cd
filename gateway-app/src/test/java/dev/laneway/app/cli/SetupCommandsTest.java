package dev.laneway.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.setup.SetupWizard;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the {@code init}, {@code doctor}, {@code config} and {@code completion} commands. */
final class SetupCommandsTest {
  @TempDir Path home;
  private final FakeModel model = FakeModel.start();
  private final FakeTelegram telegram = new FakeTelegram();
  private final Map<String, String> variables =
      new HashMap<>(Map.of("LANEWAY_STATE_DIR", "state", "LANEWAY_GATEWAY_PORT", "0"));
  private String output;

  @AfterEach
  void close() {
    model.close();
    telegram.close();
  }

  @Test
  void init_validCredentials_writesSecretsOnlyToDotEnv() throws IOException {
    variables.putAll(
        Map.of("TELEGRAM_BOT_TOKEN", FakeTelegram.TOKEN, "MODEL_API_KEY", "key-0123456789"));

    assertThat(runInit()).as(output).isZero();

    assertThat(output).contains("own/fake: its server answers and lists it");
    assertThat(telegram.getCalls("getMe")).isNotEmpty();
    assertThat(createInstallation().getConfigFile())
        .content()
        .contains("// ")
        .doesNotContain("fake-token", "key-0");
    assertThat(Files.getPosixFilePermissions(home.resolve("state/.env")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    variables.keySet().removeAll(Set.of("TELEGRAM_BOT_TOKEN", "MODEL_API_KEY"));
    assertThat(runCommand("doctor")).as(output).isZero();
    assertThat(output).contains(FakeTelegram.USERNAME, "own/fake");
    assertThat(home.resolve("state").toFile().list()).containsOnly("config.json5", ".env");
  }

  @Test
  void init_rejectedToken_writesNothing() {
    variables.put("TELEGRAM_BOT_TOKEN", "1000:mistyped-token");

    assertThat(runInit()).isOne();

    assertThat(output)
        .contains("error    telegram:", "Nothing was written")
        .doesNotContain("mistyped");
    assertThat(home.resolve("state")).isEmptyDirectory();
  }

  @Test
  void init_failedCheck_promptsAgain() {
    var answers =
        new ArrayDeque<>(
            List.of(
                "own/fake",
                model.getBaseUrl(),
                "",
                "Telegramm",
                "Telegram",
                "1000:mistyped-token",
                "",
                "own/fake",
                model.getBaseUrl(),
                "",
                "telegram",
                FakeTelegram.TOKEN));
    var options =
        new SetupWizard.InitOptions(
            null,
            null,
            List.of(),
            Map.of("channels.telegram.apiRoot", telegram.url().toString()),
            false);
    var outputLines = new ArrayList<String>();

    new SetupWizard(
            createInstallation(),
            options,
            Optional.of((_, _) -> answers.remove()),
            outputLines::add)
        .run();

    assertThat(answers).isEmpty();
    assertThat(outputLines).anyMatch(line -> line.startsWith("There is no channel \"Telegramm\""));
    assertThat(createInstallation().loadEnvironment().get("TELEGRAM_BOT_TOKEN"))
        .contains(FakeTelegram.TOKEN);
  }

  @Test
  void init_existingFile_requiresForceAndKeepsBackup() {
    writeConfig("{} // mine");

    assertThat(runCommand("init", "--no-input")).isOne();
    assertThat(runCommand("init", "--no-input", "--force")).isZero();

    assertThat(home.resolve("state/config.json5.bak")).hasContent("{} // mine");
  }

  @Test
  void doctor_findings_haveRemediations() throws IOException {
    model.close();
    try (var occupiedSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      writeConfig(
          """
          {gateway: {port: %d}, session: {dmScope: 'main'}, agents: {defaults: {model: 'own/fake'}},
           models: {providers: {own: {baseUrl: '%s'}}}, messages: {queue: {byChannel: {telegam: 'collect'}}},
           channels: {telegram: {botToken: '%s', apiRoot: '%s', dmPolicy: 'allowlist'}}}
          """
              .formatted(
                  occupiedSocket.getLocalPort(),
                  model.getBaseUrl(),
                  FakeTelegram.TOKEN,
                  telegram.url()));

      assertThat(runCommand("doctor", "--json")).isOne();
    }

    List<JsonNode> findings =
        Json.parse(output)
            .valueStream()
            .filter(row -> !row.path("level").asText().equals("ok"))
            .toList();
    assertThat(findings).allSatisfy(row -> assertThat(row.path("fix").asText()).isNotEmpty());
    assertThat(
            findings.stream()
                .filter(row -> row.path("level").asText().equals("error"))
                .map(row -> row.path("subject").asText()))
        .containsExactly("port", "agent main", "telegram");
    assertThat(output).contains("reject all senders", "share one history", "telegam");
  }

  @Test
  void configCheck_invalidValue_exitsWith78() {
    writeConfig("{\n  messages: {queue: {mode: 'fast'}}}");

    assertThat(runCommand("config", "check")).isEqualTo(Cli.EXIT_INVALID_CONFIG);
    assertThat(output).contains("config.json5:2: messages.queue.mode: expected one of steer");
    assertThat(runCommand("gateway")).isEqualTo(Cli.EXIT_INVALID_CONFIG);
  }

  @Test
  void configCheck_missingApiKey_namesVariable() {
    writeConfig("{agents: {defaults: {model: 'openai/some-model'}}}");

    assertThat(runCommand("config", "check")).isEqualTo(Cli.EXIT_INVALID_CONFIG);
    assertThat(output).contains("OPENAI_API_KEY");
  }

  @Test
  void configShow_printsSourcesAndMasksSecrets() {
    variables.put("TELEGRAM_BOT_TOKEN", FakeTelegram.TOKEN);
    writeConfig("{\n  messages: {queue: {debounceMs: 2000}}}");

    assertThat(runCommand("config", "show")).isZero();

    assertThat(output)
        .containsPattern("messages.queue.debounceMs = 2s +# .*config.json5:2")
        .containsPattern("channels.telegram.botToken = \\*\\*\\* +# \\$TELEGRAM_BOT_TOKEN")
        .containsPattern("gateway.bind = loopback +# default")
        .doesNotContain(FakeTelegram.TOKEN);
  }

  @Test
  void configShow_json_hasStableFieldNames() {
    writeConfig("{\n  limits: {attachments: 3}}");

    assertThat(runCommand("config", "show", "--changed", "--json")).isZero();

    assertThat(Json.parse(output))
        .contains(
            Json.parse(
                """
                {"key": "limits.attachments", "value": "3", "origin": {"place": "%s", "line": 2}}
                """
                    .formatted(home.resolve("state/config.json5"))));
  }

  @Test
  void configSchema_includesPluginKeys() {
    assertThat(runCommand("config", "schema")).isZero();

    JsonNode account =
        Json.parse(output)
            .at(
                "/properties/channels/properties/telegram/properties/accounts/additionalProperties/properties");
    assertThat(account.fieldNames()).toIterable().contains("botToken", "groups");
    assertThat(account.at("/dmPolicy/anyOf/0/enum"))
        .hasToString("[\"pairing\",\"allowlist\",\"open\",\"disabled\"]");
  }

  @Test
  void completion_bash_completesOption() throws Exception {
    runCommand("completion");
    Path script = Files.writeString(home.resolve("completion"), output);
    String completionScript =
        "source \"$0\"; COMP_WORDS=(laneway gateway --mo); COMP_LINE='laneway gateway --mo';"
            + " COMP_CWORD=2; _complete_laneway; echo \"${COMPREPLY[@]}\"";

    Process bash = new ProcessBuilder("bash", "-c", completionScript, script.toString()).start();

    assertThat(bash.getInputStream()).hasContent("--model");
  }

  @Test
  void execute_unknownCommand_exitsWithUsageError() {
    assertThat(runCommand("docter")).isEqualTo(2);
    assertThat(output).contains("doctor");
  }

  private int runInit() {
    return runCommand(
        "init",
        "--no-input",
        "--model",
        "own/fake",
        "--base-url",
        model.getBaseUrl(),
        "--set",
        "channels.telegram.apiRoot=" + telegram.url());
  }

  private int runCommand(String... arguments) {
    var text = new StringWriter();
    var writer = new PrintWriter(text, true);
    int exitCode =
        Cli.create(createInstallation(), arguments)
            .setOut(writer)
            .setErr(writer)
            .execute(arguments);
    output = text.toString();
    return exitCode;
  }

  private void writeConfig(String config) {
    StateDirectory.writePrivateFile(createInstallation().getConfigFile(), config);
  }

  private Installation createInstallation() {
    return new Installation(variables, home);
  }
}
