package dev.laneway.app.tui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.CliRunner;
import dev.laneway.fakes.Ports;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.process.E2eTools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Checks the traces and the alert rules with the programs that consume them. */
@Tag("e2e")
@Timeout(120)
final class MonitoringToolsTest {

  @TempDir Path home;

  /** otel-tui embeds the OTLP receiver of the OpenTelemetry Collector. */
  @Test
  void traces_collectorReceiver_decodesSpans() throws IOException {
    int httpPort = Ports.findFreePort();
    var command =
        new ProcessBuilder(
            E2eTools.DIRECTORY.resolve("otel-tui/bin/otel-tui").toString(),
            "--disable-internal-metrics",
            "--host=127.0.0.1",
            "--http=" + httpPort,
            "--grpc=" + Ports.findFreePort());
    try (var terminal = new TmuxTerminal(home, command);
        var model = FakeModel.start();
        var gateway = GatewayProcess.fromClasspath(home).withModel(model.getBaseUrl())) {
      Awaitility.await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), httpPort).close());
      model.setHandler(call -> call.sendAnswer("hi"));
      gateway.configure(
          "{diagnostics: {otel: {endpoint: 'http://127.0.0.1:%d'}}}".formatted(httpPort));
      try (var _ = new CliRunner(gateway).startGateway();
          GatewayClient client = gateway.connectClient()) {
        client.sendAndAwaitReply("main", "hello");
      }
      terminal.awaitText("laneway");
      terminal.pressKey("Enter");

      assertThat(terminal.awaitText("queue_wait"))
          .contains("message webchat", "invoke_agent", "chat model", "deliver webchat");
    }
  }

  @Test
  void alertRules_promtool_passesRuleTests() throws Exception {
    Process promtool =
        new ProcessBuilder(
                E2eTools.DIRECTORY.resolve("prometheus/usr/bin/promtool").toString(),
                "test",
                "rules",
                "src/test/resources/prometheus-alerts-test.yml")
            .redirectErrorStream(true)
            .start();
    String output = new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(promtool.waitFor()).as(output).isZero();
  }
}
