package dev.laneway.fakes.gateway;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.java_websocket.client.WebSocketClient;
import org.java_websocket.handshake.ServerHandshake;
import org.jspecify.annotations.Nullable;

/** A client of the gateway's WebSocket protocol. Every wait has a timeout. */
public final class GatewayClient implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Set<String> TERMINAL_STATES = Set.of("final", "aborted", "error");

  private final Socket socket;
  private final AtomicLong lastRequestId = new AtomicLong();
  private final Map<String, CompletableFuture<JsonNode>> pendingResponses =
      new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<JsonNode>> terminalEvents = new ConcurrentHashMap<>();
  private final Queue<JsonNode> chatEvents = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> challengeReceived = new CompletableFuture<>();
  private final CompletableFuture<Integer> closeCode = new CompletableFuture<>();
  private volatile BiConsumer<String, JsonNode> listener = this::recordEvent;

  /** Thrown if the gateway returns an error, or the connection closes before the response. */
  public static final class RequestFailedException extends RuntimeException {
    RequestFailedException(String message) {
      super(message);
    }
  }

  private GatewayClient(int port, Map<String, String> headers) {
    socket = new Socket(URI.create("ws://127.0.0.1:" + port + "/"), headers);
  }

  /** Connects with the admin scope. */
  public static GatewayClient connect(int port, String token) {
    return connect(port, token, Map.of());
  }

  public static GatewayClient connect(int port, String token, Map<String, String> headers) {
    GatewayClient client = open(port, headers);
    client.authenticate(token, List.of("operator.read", "operator.write", "operator.admin"));
    return client;
  }

  /** Opens a connection and waits for the challenge, without authenticating. */
  public static GatewayClient open(int port, Map<String, String> headers) {
    var client = new GatewayClient(port, headers);
    client.socket.connect();
    awaitResult("the challenge", client.challengeReceived);
    return client;
  }

  /** Sends {@code connect} and returns the {@code hello-ok} payload. */
  public JsonNode authenticate(String token, List<String> scopes) {
    try {
      return callMethod(
          "connect",
          Map.of(
              "minProtocol",
              4,
              "maxProtocol",
              4,
              "client",
              Map.of("id", "gateway-client", "version", "1", "platform", "java", "mode", "backend"),
              "role",
              "operator",
              "scopes",
              scopes,
              "auth",
              Map.of("token", token)));
    } catch (RequestFailedException e) {
      close();
      throw e;
    }
  }

  /**
   * Sends a request. The future completes with the response payload, or fails with {@link
   * RequestFailedException}.
   */
  public CompletableFuture<JsonNode> sendRequest(String method, Object params) {
    String id = Long.toString(lastRequestId.incrementAndGet());
    var response = new CompletableFuture<JsonNode>();
    pendingResponses.put(id, response);
    sendFrame(
        Json.tree(Map.of("type", "req", "id", id, "method", method, "params", params)).toString());
    return response;
  }

  public JsonNode callMethod(String method, Object params) {
    return awaitResult("the response to " + method, sendRequest(method, params));
  }

  /** Sends a message, waits until it is stored, and returns its run id. */
  public String sendMessage(String sessionKey, String text) {
    return sendMessage(sessionKey, text, UUID.randomUUID().toString());
  }

  public String sendMessage(String sessionKey, String text, String runId) {
    callMethod(
        "chat.send", Map.of("sessionKey", sessionKey, "message", text, "idempotencyKey", runId));
    return runId;
  }

  /** Waits for the terminal {@code chat} event of {@code runId}. */
  public JsonNode awaitTerminalEvent(String runId) {
    return awaitResult("the end of " + runId, getTerminalEventFuture(runId));
  }

  /** Sends a message and returns the text of its terminal event: an answer or a command reply. */
  public String sendAndAwaitReply(String sessionKey, String text) {
    return extractText(awaitTerminalEvent(sendMessage(sessionKey, text)).path("message"));
  }

  /** Returns the payloads of the {@code chat} events received for {@code runId}. */
  public List<JsonNode> getChatEvents(String runId) {
    return chatEvents.stream().filter(event -> event.path("runId").asText().equals(runId)).toList();
  }

  /** Passes the name and payload of later events to {@code listener} instead of recording them. */
  public void onEvent(BiConsumer<String, JsonNode> listener) {
    this.listener = listener;
  }

  /** Sends {@code text} as a raw frame. */
  public void sendFrame(String text) {
    if (!socket.isOpen()) {
      throw new RequestFailedException("the connection is closed");
    }
    socket.send(text);
  }

  /** Waits for the gateway to close the connection, and returns the close code. */
  public int awaitClose() {
    return awaitResult("the connection to close", closeCode);
  }

  /** Returns the text of a message from the history or from a {@code chat} event. */
  public static String extractText(JsonNode message) {
    JsonNode content = message.path("content");
    return content.isTextual()
        ? content.asText()
        : content.valueStream().map(part -> part.path("text").asText()).collect(joining());
  }

  @Override
  public void close() {
    socket.close();
  }

  private CompletableFuture<JsonNode> getTerminalEventFuture(String runId) {
    return terminalEvents.computeIfAbsent(runId, _ -> new CompletableFuture<>());
  }

  private void recordEvent(String event, JsonNode payload) {
    if (event.equals("chat")) {
      chatEvents.add(payload);
      if (TERMINAL_STATES.contains(payload.path("state").asText())) {
        getTerminalEventFuture(payload.path("runId").asText()).complete(payload);
      }
    }
  }

  private static <T> T awaitResult(String description, CompletableFuture<T> future) {
    try {
      return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RequestFailedException exception
          ? exception
          : new IllegalStateException(e);
    } catch (TimeoutException e) {
      throw new AssertionError("timed out waiting for " + description, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  private final class Socket extends WebSocketClient {
    Socket(URI uri, Map<String, String> headers) {
      super(uri, headers);
      setTcpNoDelay(true);
      setDaemon(true);
      setConnectionLostTimeout(0);
    }

    @Override
    public void onOpen(ServerHandshake handshake) {}

    @Override
    public void onMessage(String text) {
      JsonNode frame = Json.parse(text);
      String event = frame.path("event").asText();
      if (event.equals("connect.challenge")) {
        challengeReceived.complete(null);
      } else if (!event.isEmpty()) {
        listener.accept(event, frame.path("payload"));
      } else {
        completeResponse(pendingResponses.remove(frame.path("id").asText()), frame);
      }
    }

    private void completeResponse(@Nullable CompletableFuture<JsonNode> response, JsonNode frame) {
      if (response != null && frame.path("ok").asBoolean()) {
        response.complete(frame.path("payload"));
      } else if (response != null) {
        response.completeExceptionally(new RequestFailedException(frame.path("error").toString()));
      }
    }

    @Override
    public void onClose(int code, String reason, boolean remote) {
      var exception = new RequestFailedException("closed with " + code + ": " + reason);
      challengeReceived.completeExceptionally(exception);
      pendingResponses.values().forEach(response -> response.completeExceptionally(exception));
      closeCode.complete(code);
    }

    @Override
    public void onError(Exception failure) {
      // The subsequent onClose call fails the pending futures.
    }
  }
}
