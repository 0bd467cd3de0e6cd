package dev.laneway.slack;

import com.slack.api.socket_mode.impl.SocketModeClientJavaWSImpl;
import com.slack.api.socket_mode.queue.SocketModeMessageQueue;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import org.jspecify.annotations.Nullable;

/**
 * The SDK's Socket Mode client on the account's HTTP client. The SDK's own transport supports
 * neither a private certificate authority nor proxy credentials.
 */
final class OkHttpSocketModeClient extends SocketModeClientJavaWSImpl {
  private final OkHttpClient httpClient;
  private final CompletableFuture<WebSocket> socket = new CompletableFuture<>();

  OkHttpSocketModeClient(
      SlackApiClient api, URI url, SocketModeMessageQueue frames, Duration pongTimeout)
      throws URISyntaxException {
    super(
        api.getSdk(),
        api.getToken().value(),
        url.toString(),
        /* concurrency= */ 0,
        frames,
        /* autoReconnectEnabled= */ false,
        /* sessionMonitorEnabled= */ false,
        /* sessionMonitorIntervalMillis= */ 0);
    httpClient = api.getHttpClient().newBuilder().pingInterval(pongTimeout).build();
  }

  @Override
  public void connect() {
    Request request = new Request.Builder().url(getWssUri().toString()).build();
    socket.complete(httpClient.newWebSocket(request, new TransportListener()));
  }

  /** Returns true, because OkHttp sends its own pings and reports a missing pong as an error. */
  @Override
  public boolean verifyConnection() {
    return true;
  }

  @Override
  public void sendWebSocketMessage(String message) {
    socket.thenAccept(open -> open.send(message));
  }

  @Override
  public void disconnect() {
    socket.thenAccept(WebSocket::cancel);
  }

  private final class TransportListener extends WebSocketListener {
    @Override
    public void onMessage(WebSocket source, String text) {
      enqueueMessage(text);
    }

    @Override
    public void onClosing(WebSocket source, int code, String reason) {
      runCloseListenersAndAutoReconnectAsNecessary(code, reason);
    }

    @Override
    public void onFailure(WebSocket source, Throwable error, @Nullable Response response) {
      runErrorListeners(error);
    }
  }
}
