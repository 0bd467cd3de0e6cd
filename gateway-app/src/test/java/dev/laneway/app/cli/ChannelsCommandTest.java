package dev.laneway.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.app.terminal.QrCodeRenderer;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.gateway.GatewayProcess.CommandResult;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.whatsapp.FakeSidecar;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class ChannelsCommandTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  @TempDir private Path directory;

  @Test
  void login_stoppedThenRunningGateway_linksAndRecoversFromLogout() throws Exception {
    try (FakeSidecar sidecar = new FakeSidecar(directory);
        FakeModel model = FakeModel.start();
        GatewayProcess gateway = GatewayProcess.fromClasspath(directory)) {
      model.setHandler(call -> call.sendAnswer("answer"));
      gateway
          .withModel(model.getBaseUrl())
          .configure(
              "{channels: {whatsappWeb: {nodePath: '%s', allowFrom: ['+15551230001']}}}"
                  .formatted(sidecar.getNodeExecutable()));

      CommandResult login = gateway.runCommand("channels", "login", "whatsappWeb");

      assertThat(login.stdout())
          .as(login.stderr())
          .isEqualToIgnoringNewLines("Linked +15550000000.");
      assertThat(login.stderr())
          .contains(
              "Installing Baileys", QrCodeRenderer.renderQrCode(FakeSidecar.QR_CONTENT, false));
      gateway.start();
      sidecar.receiveText("15551230001@s.whatsapp.net", "first");
      await().atMost(TIMEOUT).until(() -> sidecar.getSentMessages().size() == 1);

      sidecar.closeConnection(401);
      await()
          .atMost(TIMEOUT)
          .untilAsserted(() ->
              assertThat(gateway.runCommand("status").stdout())
                  .contains("logged out", "laneway channels login whatsappWeb"));
      sidecar.receiveText("15551230001@s.whatsapp.net", "second");

      assertThat(
              gateway
                  .runCommand("channels", "login", "whatsappWeb", "--phone", "+15550000000")
                  .stderr())
          .contains("ABCD-1234");
      await().atMost(TIMEOUT).until(() -> sidecar.getSentMessages().size() == 2);
      assertThat(sidecar.violations()).isEmpty();
      assertThat(gateway.runCommand("channels", "login", "webchat").stderr())
          .contains("has no login");
    }
  }
}
