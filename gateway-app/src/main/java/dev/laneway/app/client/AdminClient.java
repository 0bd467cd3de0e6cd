package dev.laneway.app.client;

import static java.util.Map.entry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laneway.plugin.config.Secret;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.installation.StateDirectory;
import dev.laneway.runtime.installation.Version;
import dev.laneway.server.GatewayConfig;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import okhttp3.ConnectionSpec;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import org.jspecify.annotations.Nullable;

/** A WebSocket client with the admin scope, for the gateway that runs on this state directory. */
public final class AdminClient implements AutoCloseable {
  private static final int TIMEOUT_SECONDS = 30;
  private static final int PROTOCOL_VERSION = 4;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final OkHttpClient http;
  private final WebSocket socket;
  private final FrameListener frameListener;
  private long lastRequestId;

  private AdminClient(OkHttpClient http, WebSocket socket, FrameListener frameListener) {
    this.http = http;
    this.socket = socket;
    this.frameListener = frameListener;
  }

  /** Connects, calls {@code method} and disconnects. */
  public static JsonNode callOnce(Installation installation, String method, Object params) {
    try (AdminClient client = connect(installation)) {
      return client.call(method, params);
    }
  }

  /**
   * Connects without an event listener.
   *
   * @throws OperatorException if the connection fails
   */
  public static AdminClient connect(Installation installation) {
    return connect(installation, List.of("laneway.session-events"), (_, _) -> {});
  }

  /**
   * Connects and authenticates.
   *
   * @param capabilities selects the event types to receive
   * @param listener receives each event's name and payload, in order; it must not block
   * @throws OperatorException if the connection fails
   */
  public static AdminClient connect(
      Installation installation, List<String> capabilities, BiConsumer<String, JsonNode> listener) {
    StateDirectory state = installation.getStateDirectory();
    int port =
        state
            .findRunningPort()
            .orElseThrow(() -> new OperatorException(formatNotRunningMessage(state)));
    GatewayConfig config =
        new ConfigLoader(installation).loadSection("gateway", GatewayConfig.class);
    Optional<Secret> secret = config.auth().resolveSecret(installation::getOrCreateToken);
    // Without a TLS connection spec, OkHttp skips the slow initialization of the TLS context.
    OkHttpClient http =
        PlatformHttp.client()
            .proxy(Proxy.NO_PROXY)
            .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
            .build();
    Request upgrade =
        new Request.Builder().url("ws://" + config.getLocalHost() + ":" + port).build();
    var frameListener = new FrameListener(listener);
    var client = new AdminClient(http, http.newWebSocket(upgrade, frameListener), frameListener);
    try {
      client.call("connect", createConnectParams(capabilities, secret));
      return client;
    } catch (RuntimeException e) {
      client.close();
      throw e;
    }
  }

  private static Map<String, Object> createConnectParams(
      List<String> capabilities, Optional<Secret> secret) {
    return Map.ofEntries(
        entry("minProtocol", PROTOCOL_VERSION),
        entry("maxProtocol", PROTOCOL_VERSION),
        entry(
            "client",
            Map.of("id", "cli", "version", Version.get(), "platform", "java", "mode", "cli")),
        entry("role", "operator"),
        entry("scopes", List.of("operator.admin")),
        entry("caps", capabilities),
        entry("auth", secret.map(token -> Map.of("token", token.value())).orElse(Map.of())));
  }

  public static String formatNotRunningMessage(StateDirectory state) {
    return "No gateway is running on " + state.root() + ". Start one with: laneway gateway";
  }

  /**
   * Calls {@code method} and returns the response payload.
   *
   * @throws OperatorException on an error response, or on a transport failure, which also closes
   *     the connection
   */
  public JsonNode call(String method, Object params) {
    return call(method, params, Duration.ofSeconds(TIMEOUT_SECONDS));
  }

  /** Like {@link #call(String, Object)}, for a method that needs a longer {@code timeout}. */
  public synchronized JsonNode call(String method, Object params, Duration timeout) {
    String id = Long.toString(++lastRequestId);
    JsonNode request =
        JSON.valueToTree(Map.of("type", "req", "id", id, "method", method, "params", params));
    CompletableFuture<JsonNode> response = frameListener.expectResponse();
    JsonNode frame;
    try {
      // A failed send closes the socket, and the listener then fails the response.
      socket.send(request.toString());
      frame = response.orTimeout(timeout.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      close();
      throw new OperatorException(
          "The %s request failed (%s). See the gateway's log.".formatted(method, e.getCause()), e);
    }
    if (!frame.path("ok").asBoolean()) {
      throw new OperatorException(frame.at("/error/message").asText());
    }
    return frame.path("payload");
  }

  /** Returns a future that completes when the connection closes for any reason. */
  public CompletableFuture<Void> getCloseFuture() {
    return frameListener.closeFuture;
  }

  @Override
  public void close() {
    frameListener.markClosed(new IOException("the connection was closed"));
    socket.cancel();
    PlatformHttp.close(http);
  }

  /** Dispatches response frames to the one pending call, and event frames to the listener. */
  private static final class FrameListener extends WebSocketListener {
    private final BiConsumer<String, JsonNode> listener;
    private final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
    private volatile CompletableFuture<JsonNode> pendingResponse = new CompletableFuture<>();
    private @Nullable Throwable closeCause;

    FrameListener(BiConsumer<String, JsonNode> listener) {
      this.listener = listener;
    }

    /** Returns the future of the next response, which has failed if the connection is closed. */
    synchronized CompletableFuture<JsonNode> expectResponse() {
      pendingResponse =
          closeCause == null
              ? new CompletableFuture<>()
              : CompletableFuture.failedFuture(closeCause);
      return pendingResponse;
    }

    @Override
    public void onMessage(WebSocket socket, String text) {
      try {
        JsonNode frame = JSON.readTree(text);
        if (frame.path("type").asText().equals("res")) {
          pendingResponse.complete(frame);
        } else {
          listener.accept(frame.path("event").asText(), frame.path("payload"));
        }
      } catch (JsonProcessingException e) {
        markClosed(e);
      }
    }

    @Override
    public void onClosing(WebSocket socket, int code, String reason) {
      markClosed(new IOException("the gateway closed the connection: " + code + " " + reason));
    }

    @Override
    public void onFailure(WebSocket socket, Throwable error, @Nullable Response response) {
      markClosed(error);
    }

    synchronized void markClosed(Throwable cause) {
      closeCause = cause;
      closeFuture.complete(null);
      pendingResponse.completeExceptionally(cause);
    }
  }
}
