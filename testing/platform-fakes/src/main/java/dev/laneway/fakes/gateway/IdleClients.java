package dev.laneway.fakes.gateway;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Clients that authenticate and then only read. They share one thread, so thousands can be open.
 */
public final class IdleClients implements AutoCloseable {
  private static final int CONNECT_BATCH_SIZE = 50;
  private static final String CONNECT_FRAME =
      """
      {"type":"req","id":"1","method":"connect","params":{"minProtocol":4,"maxProtocol":4,
       "client":{"id":"cli","version":"1","platform":"java","mode":"cli"},"role":"operator",
       "scopes":["operator.read"],"auth":{"token":"%s"}}}\
      """
          .formatted(GatewayProcess.TOKEN);

  private final HttpClient httpClient = HttpClient.newBuilder().executor(Runnable::run).build();
  private final List<WebSocket> sockets = new ArrayList<>();

  public IdleClients(int port, int count) {
    while (sockets.size() < count) {
      Stream.generate(() -> connect(port))
          .limit(Math.min(CONNECT_BATCH_SIZE, count - sockets.size()))
          .toList()
          .forEach(socket -> sockets.add(socket.join()));
    }
  }

  private CompletableFuture<WebSocket> connect(int port) {
    var authenticated = new CompletableFuture<WebSocket>();
    var listener =
        new WebSocket.Listener() {
          @Override
          public @Nullable CompletionStage<?> onText(
              WebSocket socket, CharSequence text, boolean last) {
            if (!authenticated.isDone() && text.toString().contains("hello-ok")) {
              authenticated.complete(socket);
            }
            socket.request(1);
            return null;
          }
        };
    return httpClient
        .newWebSocketBuilder()
        .buildAsync(URI.create("ws://127.0.0.1:" + port), listener)
        .thenCompose(socket -> socket.sendText(CONNECT_FRAME, true))
        .thenCompose(_ -> authenticated)
        .orTimeout(20, TimeUnit.SECONDS);
  }

  /** Subscribes the first {@code count} clients to the events of all sessions. */
  public void subscribeToSessions(int count) {
    for (WebSocket socket : sockets.subList(0, count)) {
      socket
          .sendText("{\"type\":\"req\",\"id\":\"2\",\"method\":\"sessions.subscribe\"}", true)
          .join();
    }
  }

  public long countOpenConnections() {
    return sockets.stream().filter(socket -> !socket.isInputClosed()).count();
  }

  @Override
  public void close() {
    sockets.forEach(WebSocket::abort);
    httpClient.shutdownNow();
  }
}
