package dev.laneway.app.tui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.fakes.process.E2eTools;
import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs OpenClaw's CLI as a client of the gateway, with a temporary home directory and update checks
 * disabled.
 */
@Tag("e2e")
final class OpenClawCliTest {

  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  @TempDir Path home;
  private final FakeModel model = FakeModel.start();
  private GatewayProcess gateway;

  @BeforeEach
  void startGateway() throws IOException {
    gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl()).start();
    Files.writeString(
        Files.createDirectories(home.resolve(".openclaw")).resolve("openclaw.json"),
        """
        {update: {checkOnStart: false}, telemetry: {enabled: false}, gateway: {port: %d}}
        """
            .formatted(gateway.getPort()));
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
    model.close();
  }

  @Test
  void tui_sendsMessageAndAbortsRun() throws Exception {
    try (var terminal = new TmuxTerminal(home, createProcessBuilder("tui"))) {
      terminal.awaitText("connected | idle");
      terminal.submitLine("what is the weather");
      model.awaitNextCall().streamText("Sunny, ").sendAnswer("with a queue");
      terminal.awaitText("Sunny, with a queue", "connected | idle");

      terminal.submitLine("tell me more");
      ModelCall unfinishedCall = model.awaitNextCall().streamText("It all began");
      terminal.awaitText("It all began");
      terminal.pressKey("Escape");
      assertThat(unfinishedCall.getCancellation()).succeedsWithin(TIMEOUT);
      assertThat(terminal.awaitText("run aborted")).containsOnlyOnce("Sunny, with a queue");
    }
  }

  @Test
  void gatewayCall_sendsMessageAndAbortsRun() throws Exception {
    callMethod("chat.send", "{'sessionKey':'main','message':'hello','idempotencyKey':'one'}");
    model.awaitNextCall().sendAnswer("Hello from Laneway");
    gateway.getClient().awaitTerminalEvent("one");
    assertThat(callMethod("chat.history", "{'sessionKey':'main'}")).contains("Hello from Laneway");

    callMethod("chat.send", "{'sessionKey':'main','message':'go on','idempotencyKey':'two'}");
    ModelCall unfinishedCall = model.awaitNextCall();
    assertThat(callMethod("chat.abort", "{'sessionKey':'main'}"))
        .contains("\"aborted\": true", "two");
    assertThat(unfinishedCall.getCancellation()).succeedsWithin(TIMEOUT);
  }

  private String callMethod(String method, String params) throws Exception {
    Path output = home.resolve("output");
    Process process =
        createProcessBuilder(
                "gateway", "call", method, "--json", "--params", params.replace('\'', '"'))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.onExit()).succeedsWithin(TIMEOUT);
    } finally {
      ProcessTree.killTree(process);
    }
    assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    return Files.readString(output);
  }

  private ProcessBuilder createProcessBuilder(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                E2eTools.NODE.toString(), E2eTools.resolveNpmExecutable("openclaw").toString()));
    command.addAll(List.of(arguments));
    command.addAll(
        List.of("--url", "ws://127.0.0.1:" + gateway.getPort(), "--token", GatewayProcess.TOKEN));
    var builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                home.toString(),
                "TMPDIR",
                home.toString(),
                "PATH",
                E2eTools.NODE.getParent() + ":" + System.getenv("PATH"),
                "OPENCLAW_NO_AUTO_UPDATE",
                "1",
                "DO_NOT_TRACK",
                "1"));
    return builder;
  }
}
