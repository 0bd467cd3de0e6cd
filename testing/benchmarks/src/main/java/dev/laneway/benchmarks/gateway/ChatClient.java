package dev.laneway.benchmarks.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.gateway.GatewayClient;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Sends chat messages over a WebSocket client, and does not retain its events. */
public final class ChatClient {
  private final GatewayClient client;
  private final Consumer<JsonNode> onDelta;
  private final Map<String, CompletableFuture<JsonNode>> resultsByRunId = new ConcurrentHashMap<>();

  private ChatClient(GatewayClient client, Consumer<JsonNode> onDelta) {
    this.client = client;
    this.onDelta = onDelta;
  }

  /** Replaces the event listener of {@code client}. */
  public static ChatClient attach(GatewayClient client, Consumer<JsonNode> onDelta) {
    var chatClient = new ChatClient(client, onDelta);
    client.onEvent(chatClient::handleEvent);
    return chatClient;
  }

  private void handleEvent(String event, JsonNode payload) {
    if (!event.equals("chat")) {
      return;
    }
    if (payload.path("state").asText().equals("delta")) {
      onDelta.accept(payload);
    } else {
      Optional.ofNullable(resultsByRunId.remove(payload.path("runId").asText()))
          .ifPresent(result -> result.complete(payload));
    }
  }

  /** Sends {@code text}. The future completes with the answer, and fails on any other outcome. */
  public CompletableFuture<String> requestAnswer(String session, String text) {
    String runId = UUID.randomUUID().toString();
    var result = new CompletableFuture<JsonNode>();
    resultsByRunId.put(runId, result);
    return sendMessage(session, text, runId)
        .thenCompose(_ -> result)
        .thenApply(event -> {
          if (!event.path("state").asText().equals("final")) {
            throw new IllegalStateException("not answered: " + event);
          }
          return GatewayClient.extractText(event.path("message"));
        })
        .orTimeout(2, TimeUnit.MINUTES);
  }

  CompletableFuture<JsonNode> sendMessage(String session, String text, String runId) {
    return client.sendRequest(
        "chat.send", Map.of("sessionKey", session, "message", text, "idempotencyKey", runId));
  }
}
