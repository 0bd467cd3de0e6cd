package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.laneway.app.logging.Logging;
import dev.laneway.background.config.ToolAccess;
import dev.laneway.config.source.ConfigException;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.Gateway;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Start-up, start-up errors and reloads, in this JVM. */
final class GatewayTest {
  @TempDir Path home;
  private final FakeModel model = FakeModel.start();
  private Installation installation;

  @BeforeEach
  void createInstallation() {
    installation =
        new Installation(Map.of("LANEWAY_STATE_DIR", "state", "LANEWAY_GATEWAY_PORT", "0"), home);
  }

  @AfterEach
  void closeModel() {
    model.close();
  }

  @Test
  void start_noConfiguration_createsPrivateFiles() throws IOException {
    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway);
        Stream<Path> files = Files.walk(installation.getStateDirectory().root())) {
      assertThat(client.sendAndAwaitReply("main", "/whoami")).contains("webchat:");
      assertThat(gateway.getServer().createOperatorLink())
          .doesNotContain(installation.getOrCreateToken().value());
      assertThat(files)
          .hasSizeGreaterThan(2)
          .allSatisfy(file ->
              assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                  .endsWith("------"));
    }
  }

  @Test
  void start_databaseLocked_throws() {
    try (var _ = startGateway()) {
      assertThatThrownBy(this::startGateway)
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("nother");
    }
  }

  @Test
  void findRunningPort_unlockedFile_returnsEmpty() throws IOException {
    StateDirectory state = installation.getStateDirectory();
    String lockFileContent;
    try (Gateway gateway = startGateway()) {
      assertThat(state.findRunningPort()).hasValue(gateway.getServer().getPort());
      lockFileContent = Files.readString(state.resolve("gateway-running"));
    }

    // After a kill the file exists and is not locked.
    StateDirectory.writePrivateFile(state.resolve("gateway-running"), lockFileContent);
    assertThat(state.findRunningPort()).isEmpty();
  }

  @Test
  void start_portInUse_reportsPortAndReleasesStore() throws IOException {
    try (var occupiedSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      writeConfig("{gateway: {port: %d}}".formatted(occupiedSocket.getLocalPort()));

      assertThatThrownBy(this::startGateway)
          .isInstanceOf(OperatorException.class)
          .hasMessageContainingAll("port " + occupiedSocket.getLocalPort(), "--port");
    }
    startGateway().close();
  }

  @Test
  void start_missingApiKey_reportsVariableAndLine() {
    writeConfig("{agents: {\n  defaults: {model: 'anthropic/some-model'}}}");

    assertThatThrownBy(this::startGateway)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("config.json5:2: agents.defaults.model", "ANTHROPIC_API_KEY");
  }

  @Test
  void start_unreadablePluginJar_throwsWithReasonAndRemediation() {
    StateDirectory.writePrivateFile(
        installation.getStateDirectory().resolve("plugins/broken.jar"), "no jar");

    assertThatThrownBy(this::startGateway)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("broken.jar", "not a readable jar", "Replace the jar");
  }

  @Test
  void start_rejectedChannelJar_startsOtherChannels() throws IOException {
    Path plugins = Files.createDirectories(installation.getStateDirectory().resolve("plugins"));
    try (var jar = new JarOutputStream(Files.newOutputStream(plugins.resolve("broken.jar")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + ChannelPlugin.class.getName()));
      jar.write("org.example.MissingChannel".getBytes(StandardCharsets.UTF_8));
    }

    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      assertThat(client.sendAndAwaitReply("main", "/help")).contains("/queue");
      assertThat(installation.getPlugins().getLoadErrors())
          .singleElement()
          .asString()
          .contains("broken.jar");
    }
  }

  @Test
  void run_listedAgents_useOwnModelAndPrompt() throws InterruptedException {
    writeConfig(
        formatConfig(
            "{defaults: {model: 'fake/one'}, list: [{id: 'a'}, {id: 'b', model: 'fake/two',"
                + " systemPrompt: 'Be b.'}]}"));

    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      model.setHandler(call -> call.sendAnswer(call.getModel() + " " + call.getSystemPrompt()));

      assertThat(client.sendAndAwaitReply("main", "hello"))
          .startsWith("one")
          .doesNotContain("Be b.");
      assertThat(client.sendAndAwaitReply("agent:b:main", "hello"))
          .startsWith("two")
          .contains("Be b.");
    }
  }

  @Test
  void run_userTimezone_appliesToPromptAndReminders() throws InterruptedException {
    writeConfig(formatConfig("{defaults: {model: 'fake/one', userTimezone: 'Asia/Kathmandu'}}"));
    model.enqueueHandlers(call ->
        call.callTool(
            "cron",
            "{\"action\":\"add\",\"at\":\"10:00\",\"mode\":\"reminder\",\"text\":\"Tea\"}"));
    model.setHandler(call ->
        call.sendAnswer(
            call.getBody().at("/messages/1/content").asText() + " | " + call.getLastText()));

    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      assertThat(client.sendAndAwaitReply("main", "remind me"))
          .containsSubsequence(" Asia/Kathmandu]", "remind me", " | ", "10:00:00 Asia/Kathmandu");
    }
  }

  @Test
  void reload_validThenInvalid_keepsMessagesAndLastValidConfig() throws Exception {
    writeConfig(formatConfig("{defaults: {model: 'fake/old'}}"));
    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      LiveConfig config = gateway.getConfig();
      String active = client.sendMessage("main", "first");
      ModelCall call = model.awaitNextCall();
      String waiting = client.sendMessage("main", "/queue followup debounce:0 second");

      writeConfig(formatConfig("{defaults: {model: 'fake/new'}}").replace("'none'", "'other'"));
      await()
          .until(() ->
              config
                  .get()
                  .agents()
                  .resolveAgentsById()
                  .get("main")
                  .listModels()
                  .contains("fake/new"));
      model.setHandler(next -> next.sendAnswer(next.getModel()));
      call.sendAnswer(call.getModel());
      assertThat(
              Stream.of(active, waiting)
                  .map(id ->
                      GatewayClient.extractText(client.awaitTerminalEvent(id).path("message"))))
          .containsExactly("old", "new");

      writeConfig(formatConfig("{defaults: {model: 'nowhere/model'}}"));
      await()
          .until(() ->
              config.getReloadError().orElse("").contains("config.json5:1: agents.defaults.model"));
      Files.delete(installation.getConfigFile());
      await().until(() -> config.getReloadError().orElse("").contains("does not exist"));
      assertThat(client.sendAndAwaitReply("main", "third")).isEqualTo("new");

      writeConfig("{gateway: {allowedHosts: ['chat.example.com']}}");
      await()
          .until(() ->
              config
                  .getReloadError()
                  .orElse("")
                  .contains("Restart the gateway to apply the changes to gateway"));
    }
  }

  @Test
  void reload_renamedAgentWithUnfinishedMessages_isDeferredUntilTheyFinish() throws Exception {
    String agentsTemplate = "{defaults: {model: 'fake/model'}, list: [{id: '%s'}]}";
    writeConfig(formatConfig(agentsTemplate.formatted("old")));
    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      LiveConfig config = gateway.getConfig();
      String activeRunId = client.sendMessage("main", "first");
      ModelCall activeCall = model.awaitNextCall();
      String queuedRunId = client.sendMessage("main", "/queue followup debounce:0 second");

      writeConfig(formatConfig(agentsTemplate.formatted("new")));
      await().until(() -> config.getReloadError().orElse("").contains("unfinished messages: old"));
      assertThat(config.get().agents().getDefaultAgentId()).isEqualTo("old");
      model.setHandler(call -> call.sendAnswer("done"));
      activeCall.sendAnswer("done");

      assertThat(List.of(activeRunId, queuedRunId))
          .map(runId -> client.awaitTerminalEvent(runId).path("outcome").asText())
          .containsOnly("answered");
      await().until(() -> config.getReloadError().isEmpty());
      assertThat(config.get().agents().getDefaultAgentId()).isEqualTo("new");
    }
  }

  @Test
  void reload_changedBackgroundSettings_removesToolsAndStartsHeartbeat() throws Exception {
    writeConfig(formatConfig("{defaults: {model: 'fake/model'}}"));
    model.setHandler(call -> call.sendAnswer("tools: " + call.getToolNames()));
    try (Gateway gateway = startGateway();
        GatewayClient client = connectClient(gateway)) {
      assertThat(client.sendAndAwaitReply("chat", "hello")).contains("cron", "subagent");

      writeConfig(
          formatConfig(
              "{defaults: {model: 'fake/model', subagents: {tool: 'off'}}}, cron: {tool: 'off'}"));
      await().until(() -> gateway.getConfig().get().cron().tool() == ToolAccess.OFF);
      assertThat(client.sendAndAwaitReply("chat", "hello")).isEqualTo("tools: []");

      model.holdCalls();
      writeConfig(
          formatConfig(
              "{defaults: {model: 'fake/model', heartbeat: {every: '1s', prompt: 'periodic"
                  + " check'}}}"));
      ModelCall heartbeat = model.awaitNextCall();
      model.setHandler(call -> call.sendAnswer("HEARTBEAT_OK"));
      heartbeat.sendAnswer("HEARTBEAT_OK");
      assertThat(heartbeat.getLastText()).contains("periodic check");
    }
  }

  private String formatConfig(String agents) {
    return "{models: {providers: {fake: {baseUrl: '%s', apiKey: 'none'}}}, agents: %s}"
        .formatted(model.getBaseUrl(), agents);
  }

  private void writeConfig(String config) {
    StateDirectory.writePrivateFile(installation.getConfigFile(), config);
  }

  private Gateway startGateway() {
    return Gateway.start(
        installation,
        new ConfigLoader(installation),
        new ShortSleepTime(),
        logging -> Logging.configure(logging, installation.getScrubber()));
  }

  private GatewayClient connectClient(Gateway gateway) {
    return GatewayClient.connect(
        gateway.getServer().getPort(), installation.getOrCreateToken().value());
  }

  /** Sleeps for a tenth of each duration, so that file changes are detected quickly. */
  private static final class ShortSleepTime implements Time {
    @Override
    public Instant instant() {
      return Instant.now();
    }

    @Override
    public void sleep(Duration duration) throws InterruptedException {
      Thread.sleep(duration.dividedBy(10));
    }
  }
}
