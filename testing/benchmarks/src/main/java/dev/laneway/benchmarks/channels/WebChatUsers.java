package dev.laneway.benchmarks.channels;

import static java.util.Objects.requireNonNull;

import dev.laneway.fakes.StrictFake;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Simulates web chat users, each with a session, on one shared connection. */
final class WebChatUsers implements StrictFake {
  private final Consumer<String> listener;
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private @Nullable GatewayClient client;

  WebChatUsers(Consumer<String> listener) {
    this.listener = listener;
  }

  void connect(int port) {
    client = GatewayClient.connect(port, GatewayProcess.TOKEN);
    client.onEvent((event, payload) -> {
      if (event.equals("chat") && payload.path("state").asText().equals("final")) {
        listener.accept(GatewayClient.extractText(payload.path("message")));
      }
    });
  }

  void sendMessage(int userIndex, String text) {
    var message = Map.of("sessionKey", "user" + userIndex, "message", text, "idempotencyKey", text);
    requireNonNull(client)
        .sendRequest("chat.send", message)
        .exceptionally(error -> {
          errors.add(error.toString());
          return null;
        });
  }

  @Override
  public List<String> violations() {
    return List.copyOf(errors);
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
  }
}
