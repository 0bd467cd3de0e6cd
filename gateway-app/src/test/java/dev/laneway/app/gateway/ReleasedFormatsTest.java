package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A database of each released format must open without data loss. Each fixture was written by a
 * gateway of that release that was killed during a run, and must not be modified.
 */
final class ReleasedFormatsTest {
  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(ints = 1)
  void start_releasedFormat_keepsDataAndResumesWork(int format) throws Exception {
    try (var model = FakeModel.start();
        var gateway = prepareGateway(format).withModel(model.getBaseUrl());
        var _ = new CliRunner(gateway).startGateway();
        GatewayClient client = gateway.connectClient()) {
      ModelCall resumed = model.awaitNextCall();
      assertThat(resumed.getMessages())
          .map(ModelCall.RequestMessage::role)
          .containsExactly("user", "assistant", "tool", "assistant", "user");
      assertThat(resumed.getMessages().getFirst().text())
          .contains("Read this, né? 😀", "attached text");
      resumed.sendAnswer("resumed");
      ModelCall queuedCall = model.awaitNextCall();
      assertThat(queuedCall.getLastText()).isEqualTo("waiting");
      queuedCall.sendAnswer("at last");
      assertThat(
              GatewayClient.extractText(client.awaitTerminalEvent("run-waiting").path("message")))
          .isEqualTo("at last");

      assertThat(client.sendAndAwaitReply("chat", "/queue"))
          .contains("**followup** (/queue in this session)", "**7**");
      assertThat(
              client.callMethod("sessions.list", Map.of()).path("sessions").findValuesAsText("key"))
          .containsExactlyInAnyOrder("agent:main:chat", "agent:main:telegram:direct:7");
      assertThat(callAsString(client, "messages.search"))
          .contains("hello from Telegram", "\"chat\":\"-100\"");
      assertThat(callAsString(client, "pairing.list")).contains("telegram:7");
      assertThat(callAsString(client, "outbox.list")).contains("blocked");
      assertThat(callAsString(client, "cron.list")).contains("yearly report");
      assertThat(callAsString(client, "invites.list")).contains("Guest");
    }
  }

  private GatewayProcess prepareGateway(int format) throws IOException {
    var gateway = GatewayProcess.fromClasspath(home);
    try (InputStream fixture =
        getClass().getResourceAsStream("/formats/format-" + format + ".db")) {
      Files.copy(fixture, gateway.getStateDirectory().resolve("laneway.db"));
    }
    return gateway;
  }

  private static String callAsString(GatewayClient client, String method) {
    return client.callMethod(method, Map.of()).toString();
  }
}
