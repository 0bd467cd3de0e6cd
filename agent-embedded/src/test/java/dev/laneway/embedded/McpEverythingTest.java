package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.laneway.embedded.config.McpConfig;
import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.embedded.config.McpServerConfig.ToolFilter;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.embedded.mcp.McpTools;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.Ports;
import dev.laneway.fakes.process.E2eTools;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.Tool;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.network.NetworkSettings;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests against the MCP project's reference server. */
@Tag("e2e")
final class McpEverythingTest extends EmbeddedAgentFixture {

  private static final String NODE = E2eTools.NODE.toString();
  private static final String SERVER_SCRIPT =
      E2eTools.NODE_MODULES
          .resolve("@modelcontextprotocol/server-everything/dist/index.js")
          .toString();
  private static final ToolFilter FILTER =
      new ToolFilter(List.of("echo", "get-*", "trigger-long*"), List.of("get-resource*"));
  private static final String SLOW_TOOL = "trigger-long-running-operation";

  private McpTools tools;

  private void connectToServer(McpServerConfig config) {
    tools =
        new McpTools(
            new McpConfig(Map.of("all", config)),
            Map.of("HOME", "/nowhere", "OPENAI_API_KEY", API_KEY),
            NetworkSettings.DEFAULT,
            Time.system());
    assertThat(tools.diagnose())
        .allSatisfy(finding ->
            assertThat(finding.level()).as(finding.message()).isEqualTo(Finding.Level.OK));
  }

  private void connectByStdio(int timeout) {
    connectToServer(
        new McpServerConfig(
            true,
            NODE,
            List.of(SERVER_SCRIPT, "stdio"),
            Map.of("GIVEN", new Secret("yes")),
            null,
            null,
            null,
            Map.of(),
            timeout,
            30,
            true,
            2000,
            FILTER,
            McpServerConfig.Approval.DESTRUCTIVE));
  }

  private Tool.Output callTool(String name, String arguments) throws InterruptedException {
    return tools.getTools(session).stream()
        .filter(tool -> tool.getSpec().name().equals("all__" + name))
        .findFirst()
        .orElseThrow()
        .call(arguments, session);
  }

  private static List<ProcessHandle> listServerProcesses() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains(SERVER_SCRIPT))
        .toList();
  }

  @AfterEach
  void closeAndVerifyProcessesExited() {
    tools.close();
    assertThat(listServerProcesses()).isEmpty();
  }

  @Test
  void getTools_owner_returnsFilteredCallableTools() throws Exception {
    connectByStdio(30);
    session.tools.addAll(tools.getTools(session));
    setHandlers(
        call -> call.callTool("all__get-sum", "{\"a\":2,\"b\":40}"),
        call -> call.sendAnswer(call.getLastText()));
    createAgent(Api.ANTHROPIC_MESSAGES).run(session.submitPrompt("add"));

    assertThat(session.answer).contains("42");
    assertThat(calls.getFirst().getToolNames())
        .contains("all__echo")
        .noneMatch(name -> name.contains("resource"));
    assertThat(callTool("get-sum", "{\"a\":\"x\"}").error()).isTrue();
    assertThat(callTool("echo", "{\"message\":\"" + "x".repeat(100_000) + "\"}").text())
        .hasSizeLessThan(2100)
        .contains("left out");
    assertThat(callTool("get-tiny-image", "{}").images())
        .extracting(FileData::mediaType)
        .containsExactly("image/png");
    assertThat(Json.parse(callTool("get-env", "{}").text()).fieldNames())
        .toIterable()
        .contains("GIVEN")
        .isSubsetOf("GIVEN", "HOME", "PATH", "LANG", "LC_ALL", "TZ", "TMPDIR");
    session.owner = false;
    assertThat(tools.getTools(session)).isEmpty();
  }

  @Test
  void callTool_timeout_keepsServerRunning() throws Exception {
    connectByStdio(1);
    List<ProcessHandle> initialProcesses = listServerProcesses();

    assertThat(callTool(SLOW_TOOL, "{\"duration\":20,\"steps\":1}").text())
        .contains("made no progress for 1 s");
    assertThat(callTool(SLOW_TOOL, "{\"duration\":2,\"steps\":40}").text()).contains("completed");
    assertThat(callTool(SLOW_TOOL, "{\"duration\":50,\"steps\":1000}").text())
        .contains("did not finish in 10 s");
    assertThat(session.activities).as("progress").isNotEmpty();
    assertThat(callTool("echo", "{\"message\":\"still here\"}").text()).contains("still here");
    assertThat(listServerProcesses()).hasSize(1).isEqualTo(initialProcesses);
  }

  @Test
  void callTool_abortAndServerCrash_failsAndRestartsServer() throws Exception {
    connectByStdio(60);
    var abortedCall = new FutureTask<>(() -> callTool(SLOW_TOOL, "{\"duration\":50,\"steps\":1}"));
    var crashedCall =
        new FutureTask<>(() -> callTool(SLOW_TOOL, "{\"duration\":50,\"steps\":500}"));
    Thread first = Thread.startVirtualThread(abortedCall);
    Thread.startVirtualThread(crashedCall);
    await().until(() -> !session.activities.isEmpty());

    first.interrupt();
    assertThatThrownBy(abortedCall::get).hasCauseInstanceOf(InterruptedException.class);
    listServerProcesses().getFirst().destroyForcibly();
    assertThat(crashedCall.get(10, TimeUnit.SECONDS).text())
        .contains("outcome of this call is unknown");
    assertThat(callTool("echo", "{\"message\":\"back\"}").text()).contains("back");
  }

  @Test
  void callTool_httpServerRestart_reconnects() throws Exception {
    int port = Ports.findFreePort();
    Process first = startHttpServer(port);
    try {
      connectToServer(
          new McpServerConfig(
              true,
              null,
              List.of(),
              Map.of(),
              null,
              URI.create("http://127.0.0.1:" + port + "/mcp"),
              null,
              Map.of(),
              5,
              30,
              false,
              2000,
              FILTER,
              McpServerConfig.Approval.DESTRUCTIVE));
      session.owner = false;
      assertThat(callTool("echo", "{\"message\":\"héllo\"}").text()).contains("héllo");
    } finally {
      first.destroyForcibly().waitFor();
    }

    Process second = startHttpServer(port);
    try {
      assertThat(callTool("echo", "{\"message\":\"back\"}").text()).contains("back");
    } finally {
      second.destroyForcibly().waitFor();
    }
  }

  private static Process startHttpServer(int port) throws IOException {
    // The server has no bind address option, so listen() is patched to use the loopback address.
    String loopbackOnly =
        "data:text/javascript,import net from 'node:net';const"
            + " listen=net.Server.prototype.listen;net.Server.prototype.listen=function(port,done){return"
            + " listen.call(this,+port,'127.0.0.1',done)}";
    var builder =
        new ProcessBuilder(NODE, "--import", loopbackOnly, SERVER_SCRIPT, "streamableHttp")
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("PORT", Integer.toString(port));
    Process process = builder.start();
    assertThat(process.inputReader().lines().filter(line -> line.contains("listening")).findFirst())
        .isPresent();
    return process;
  }
}
