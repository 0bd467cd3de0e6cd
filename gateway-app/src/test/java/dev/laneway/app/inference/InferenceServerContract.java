package dev.laneway.app.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.FakeProxy;
import dev.laneway.fakes.Ports;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DatabaseReader;
import dev.laneway.fakes.process.E2eTools;
import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs a gateway against a real inference server on loopback, with a generated model. */
@Tag("e2e")
@Timeout(120)
abstract class InferenceServerContract {
  static final int CONTEXT_WINDOW = 4096;

  private static final String PNG =
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

  @TempDir Path directory;
  private final List<Process> processes = new ArrayList<>();
  private FakeProxy proxy;
  private GatewayProcess gateway;

  /** Serves {@code modelFile} as the model {@code tiny}, and returns the built-in provider's id. */
  abstract String startServer(Path modelFile, int contextWindow, int port) throws Exception;

  /** Starts a program whose outbound requests, if any, go to a proxy that rejects them. */
  Process startProgram(Map<String, String> variables, String program, String... arguments)
      throws IOException {
    var builder =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(
                            E2eTools.DIRECTORY.resolve(program + "/bin/" + program).toString()),
                        Stream.of(arguments))
                    .toList())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(directory.resolve("server.log").toFile()));
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                directory.toString(),
                "PATH",
                "/usr/bin:/bin",
                "HTTPS_PROXY",
                proxy.getUrl(),
                "HTTP_PROXY",
                proxy.getUrl()));
    builder.environment().putAll(variables);
    processes.add(builder.start());
    return processes.getLast();
  }

  void awaitReady(int port, String path) {
    await()
        .atMost(Duration.ofSeconds(40))
        .ignoreExceptions()
        .until(() -> {
          URI.create("http://127.0.0.1:" + port + path).toURL().openStream().close();
          return true;
        });
  }

  private GatewayClient startGateway(boolean endless) throws Exception {
    proxy = FakeProxy.start();
    int port = Ports.findFreePort();
    String provider =
        startServer(
            TinyModel.writeModel(directory.resolve("tiny.gguf"), endless),
            endless ? TinyModel.MAX_CONTEXT_LENGTH : CONTEXT_WINDOW,
            port);
    gateway =
        GatewayProcess.fromClasspath(directory)
            .configure(
                """
                {models: {providers: {%1$s: {baseUrl: 'http://127.0.0.1:%2$d/v1'}}},
                 agents: {defaults: {model: {primary: '%1$s/tiny'}}},
                 tools: {deny: ['*']}, messages: {queue: {debounceMs: 10}}}
                """
                    .formatted(provider, port));
    return gateway.start().getClient();
  }

  @AfterEach
  void stopProcesses() throws Exception {
    if (gateway != null) {
      gateway.close();
    }
    processes.forEach(ProcessTree::killTree);
    proxy.close();
  }

  @Test
  void conversation_imageAndOverflow_discoversWindowAndAnswersEveryMessage() throws Exception {
    GatewayClient client = startGateway(false);
    assertThat(client.sendAndAwaitReply("s", "hello")).isEqualTo(TinyModel.ALPHABET);

    client.callMethod(
        "chat.send",
        Map.of(
            "sessionKey",
            "s",
            "message",
            "look",
            "idempotencyKey",
            "image",
            "attachments",
            List.of(
                Map.of(
                    "type",
                    "image",
                    "mimeType",
                    "image/png",
                    "fileName",
                    "a.png",
                    "content",
                    PNG))));
    assertThat(client.awaitTerminalEvent("image").toString()).contains(TinyModel.ALPHABET);

    for (int i = 0; i < 8; i++) {
      assertThat(client.sendAndAwaitReply("s", "many words ".repeat(130)))
          .as(gateway.readLog())
          .isEqualTo(TinyModel.ALPHABET);
    }
    assertThat(gateway.readLog()).contains("/tiny is " + CONTEXT_WINDOW + " tokens");
    assertThat(
            new DatabaseReader(gateway.getStateDirectory())
                .queryRows("SELECT body FROM history WHERE kind = 'compaction'"))
        .as("summaries")
        .isNotEmpty();
  }

  /** The server has one slot, so the second answer starts only if the abort released it. */
  @Test
  void abort_endlessStream_releasesServerSlot() throws Exception {
    GatewayClient client = startGateway(true);

    for (String sessionKey : List.of("first", "second")) {
      String runId = client.sendMessage(sessionKey, "hello");
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() ->
              client.getChatEvents(runId).stream()
                  .anyMatch(event -> event.toString().contains(TinyModel.ALPHABET)));
      client.callMethod("chat.abort", Map.of("sessionKey", sessionKey));

      assertThat(client.awaitTerminalEvent(runId).path("state").asText()).isEqualTo("aborted");
    }
  }
}
