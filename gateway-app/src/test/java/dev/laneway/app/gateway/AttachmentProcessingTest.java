package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class AttachmentProcessingTest {
  private static void sendFile(
      GatewayClient client, String runId, String name, String type, byte[] bytes) {
    client.callMethod(
        "chat.send",
        Map.of(
            "sessionKey",
            "main",
            "message",
            "look",
            "idempotencyKey",
            runId,
            "attachments",
            List.of(
                Map.of(
                    "fileName",
                    name,
                    "mimeType",
                    type,
                    "content",
                    Base64.getEncoder().encodeToString(bytes)))));
  }

  @Test
  void send_voiceNoteTextAndUnreadableFiles_reachModelOrAreReported(@TempDir Path home)
      throws Exception {
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer speech =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    speech.createContext(
        "/v1/audio/transcriptions",
        exchange -> {
          try (exchange) {
            requests.add(
                exchange.getRequestHeaders().getFirst("Authorization")
                    + new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write("{\"text\":\"water the leeks\"}".getBytes(StandardCharsets.UTF_8));
          }
        });
    speech.start();
    try (var model = FakeModel.start();
        var gateway =
            GatewayProcess.fromClasspath(home)
                .withModel(model.getBaseUrl())
                .configure(
                    """
                    {models: {providers: {speech: {baseUrl: 'http://127.0.0.1:%d/v1', apiKey: 'speech-key'}}},
                     tools: {media: {models: [{provider: 'speech', model: 'small', capabilities: ['audio']}]}}}
                    """
                        .formatted(speech.getAddress().getPort()));
        var _ = new CliRunner(gateway).startGateway();
        GatewayClient client = gateway.connectClient()) {
      model.setHandler(call -> call.sendAnswer(call.getLastText()));

      sendFile(client, "voice", "note.oga", "audio/ogg", "OggS".getBytes(StandardCharsets.UTF_8));
      assertThat(client.awaitTerminalEvent("voice").toString()).contains("water the leeks");
      assertThat(requests)
          .singleElement()
          .asString()
          .contains("Bearer speech-key", "small", "filename=\"audio.ogg\"", "OggS");

      sendFile(
          client,
          "csv",
          "a.csv",
          "text/csv",
          "Name;Beet\r\nJördis Bäumler;Süd 4\r\n".getBytes(StandardCharsets.ISO_8859_1));
      assertThat(client.awaitTerminalEvent("csv").toString()).contains("Jördis Bäumler");

      for (String runId : List.of("binary-1", "binary-2")) {
        sendFile(client, runId, "a.bin", "application/octet-stream", new byte[] {0, 0, 0, 1, 2});
        client.awaitTerminalEvent(runId);
      }
      assertThat(
              client
                  .callMethod("session.open", Map.of("sessionKey", "main"))
                  .path("messages")
                  .findValuesAsText("notice"))
          .filteredOn(notice -> notice.contains("Could not read `a.bin`"))
          .hasSize(2);
      assertThat(new CliRunner(gateway).run("why", "binary-2").stdout()).contains("Could not read");
    } finally {
      speech.stop(0);
    }
  }
}
