package dev.laneway.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A WebSocket client that reads frames only on demand. */
final class TestWebSocketClient implements WebSocket.Listener {
  static final List<String> ALL_SCOPES =
      List.of("operator.read", "operator.write", "operator.admin");
  private static final ObjectMapper MAPPER = new ObjectMapper();

  final WebSocket socket;
  final String nonce;
  private final BlockingQueue<JsonNode> frames = new LinkedBlockingQueue<>();
  private final CompletableFuture<String> closeStatus = new CompletableFuture<>();
  private final StringBuilder partialFrame = new StringBuilder();

  TestWebSocketClient(HttpClient httpClient, int port) throws Exception {
    socket =
        httpClient
            .newWebSocketBuilder()
            .buildAsync(URI.create("ws://127.0.0.1:" + port), this)
            .get();
    nonce = readFrame().at("/payload/nonce").asText();
  }

  JsonNode connect(Map<String, ?> auth) throws Exception {
    return connect(auth, Map.of());
  }

  JsonNode connect(Map<String, ?> auth, Map<String, ?> extraParams) throws Exception {
    var params =
        new HashMap<String, Object>(
            Map.of("minProtocol", 4, "maxProtocol", 4, "scopes", ALL_SCOPES, "auth", auth));
    params.putAll(extraParams);
    return callMethod("connect", params);
  }

  JsonNode callMethod(String method, Map<String, ?> params) throws Exception {
    sendText(
        MAPPER.writeValueAsString(
            Map.of("type", "req", "id", "1", "method", method, "params", params)));
    return readFrame();
  }

  void sendText(String text) throws Exception {
    socket.sendText(text, true).get();
  }

  JsonNode readFrame() throws InterruptedException {
    socket.request(1);
    return requireNonNull(frames.poll(10, TimeUnit.SECONDS), "no frame received within 10 s");
  }

  /** Reads until the connection closes, and returns the close code and reason. */
  String awaitCloseStatus() throws Exception {
    socket.request(Integer.MAX_VALUE);
    return closeStatus.get(10, TimeUnit.SECONDS);
  }

  @Override
  public void onOpen(WebSocket socket) {}

  @Override
  public CompletionStage<?> onText(WebSocket socket, CharSequence data, boolean last) {
    partialFrame.append(data);
    if (!last) {
      socket.request(1);
      return null;
    }
    try {
      frames.add(MAPPER.readTree(partialFrame.toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    partialFrame.setLength(0);
    return null;
  }

  @Override
  public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
    closeStatus.complete(code + " " + reason);
    return null;
  }

  @Override
  public void onError(WebSocket socket, Throwable error) {
    closeStatus.complete("broken");
  }
}
