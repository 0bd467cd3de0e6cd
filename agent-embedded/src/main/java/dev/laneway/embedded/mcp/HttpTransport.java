package dev.laneway.embedded.mcp;

import dev.laneway.plugin.Time;
import dev.laneway.support.Backoff;
import dev.laneway.support.process.JsonProcess;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCNotification;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * The MCP streamable HTTP transport. The SDK's transport uses the JDK's HTTP client, which cannot
 * authenticate a proxy tunnel without a JVM-wide property or restrict redirects to one origin.
 */
final class HttpTransport implements McpClientTransport {
  /** The name of the W3C trace context, both in a request's {@code _meta} and as an HTTP header. */
  static final String TRACE_PARENT_KEY = "traceparent";

  private static final Logger log = LoggerFactory.getLogger(HttpTransport.class);
  private static final MediaType JSON_TYPE = MediaType.get("application/json");
  private static final Duration SESSION_DELETE_TIMEOUT = Duration.ofSeconds(2);

  private final McpHttpClient http;
  private final McpJsonMapper jsonMapper;
  private final Time time;
  private final Consumer<String> onSessionExpired;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
  private final Map<Object, Thread> threadsByRequestId = new ConcurrentHashMap<>();
  private volatile Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler =
      Function.identity();

  HttpTransport(
      McpHttpClient http, McpJsonMapper jsonMapper, Time time, Consumer<String> onSessionExpired) {
    this.http = http;
    this.jsonMapper = jsonMapper;
    this.time = time;
    this.onSessionExpired = onSessionExpired;
  }

  @Override
  public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> messageHandler) {
    handler = messageHandler;
    return Mono.empty();
  }

  @Override
  public Mono<Void> sendMessage(JSONRPCMessage message) {
    return Mono.create(sink ->
        executor.execute(() -> {
          try {
            if (message instanceof JSONRPCRequest request) {
              exchangeRequest(request);
            } else {
              postOneWayMessage(message);
            }
            sink.success();
          } catch (IOException | InterruptedException | RuntimeException e) {
            sink.error(e);
          }
        }));
  }

  private Response postMessage(JSONRPCMessage message) throws IOException {
    Map<String, String> requestHeaders =
        message instanceof JSONRPCRequest request
                && request.params() instanceof McpSchema.CallToolRequest call
                && call.meta() != null
                && call.meta().get(TRACE_PARENT_KEY) instanceof String traceParent
            ? Map.of(TRACE_PARENT_KEY, traceParent)
            : Map.of();
    return http.sendRequest(
        "POST",
        RequestBody.create(jsonMapper.writeValueAsBytes(message), JSON_TYPE),
        requestHeaders);
  }

  private Response openStream(ResumableEventStream events) throws IOException {
    String lastEventId = events.getLastEventId();
    return http.sendRequest(
        "GET", null, lastEventId.isEmpty() ? Map.of() : Map.of("Last-Event-ID", lastEventId));
  }

  private void postOneWayMessage(JSONRPCMessage message) throws IOException {
    String method =
        message instanceof JSONRPCNotification notification ? notification.method() : "";
    if (message instanceof JSONRPCNotification notification
        && method.equals(CancellingTransport.CANCELLED_METHOD)
        && notification.params() instanceof Map<?, ?> params) {
      // A cancelled request gets no response, so its connection would stay open.
      Optional.ofNullable(threadsByRequestId.get(params.get("requestId")))
          .ifPresent(Thread::interrupt);
    }
    postMessage(message).close();
    if (method.equals(McpSchema.METHOD_NOTIFICATION_INITIALIZED)) {
      executor.execute(this::receiveNotifications);
    }
  }

  /** Posts {@code request} once, and reads messages up to its response. */
  private void exchangeRequest(JSONRPCRequest request) throws IOException, InterruptedException {
    threadsByRequestId.put(request.id(), Thread.currentThread());
    try {
      var events = new ResumableEventStream();
      Response response = postMessage(request);
      String sessionId = response.header(McpHttpClient.SESSION_HEADER);
      if (sessionId != null && request.method().equals(McpSchema.METHOD_INITIALIZE)) {
        http.putSessionHeader(McpHttpClient.SESSION_HEADER, sessionId);
      }
      while (!readMessages(response, events, request)) {
        response = resumeStream(events);
      }
    } finally {
      threadsByRequestId.remove(request.id());
    }
  }

  private Response resumeStream(ResumableEventStream events)
      throws IOException, InterruptedException {
    if (events.getLastEventId().isEmpty()) {
      throw new IOException("the server closed the stream without a response");
    }
    time.sleep(events.getRetryDelay());
    try {
      return openStream(events);
    } catch (RequestNotExecutedException e) {
      // The original request was accepted, so the caller must not repeat it.
      throw new IOException("cannot resume the response stream: " + e.getMessage(), e);
    }
  }

  /** Dispatches and closes {@code response}. Returns true if it answered {@code request}. */
  private boolean readMessages(
      Response response, ResumableEventStream events, @Nullable JSONRPCRequest request)
      throws IOException {
    try (response) {
      BufferedSource source = response.body().source();
      if (!isEventStream(response)) {
        if (source.request(JsonProcess.MAX_LINE_BYTES + 1L)) {
          throw new ProtocolException(
              "the response exceeds " + JsonProcess.MAX_LINE_BYTES + " bytes");
        }
        if (!dispatchMessage(source.readUtf8(), request)) {
          throw new ProtocolException(
              "expected a JSON-RPC response, got HTTP %d with Content-Type %s"
                  .formatted(response.code(), response.header("Content-Type")));
        }
        return true;
      }
      try {
        for (String data = events.readEvent(source);
            data != null;
            data = events.readEvent(source)) {
          if (dispatchMessage(data, request)) {
            return true;
          }
        }
      } catch (EOFException | SocketException e) {
        log.debug("An MCP event stream was disconnected", e);
      }
      return false;
    }
  }

  private static boolean isEventStream(Response response) {
    return String.valueOf(response.header("Content-Type"))
        .toLowerCase(Locale.ROOT)
        .startsWith("text/event-stream");
  }

  /** Returns true if {@code json} is the response to {@code request}. */
  private boolean dispatchMessage(String json, @Nullable JSONRPCRequest request) {
    JSONRPCMessage message;
    try {
      message = McpSchema.deserializeJsonRpcMessage(jsonMapper, json);
    } catch (IOException | IllegalArgumentException e) {
      log.debug("Ignoring data that is not a valid MCP message", e);
      return false;
    }
    boolean isResponse = false;
    if (request != null
        && message instanceof JSONRPCResponse response
        && request.id().equals(response.id())) {
      isResponse = true;
      if (request.method().equals(McpSchema.METHOD_INITIALIZE)
          && response.result() instanceof Map<?, ?> result
          && result.get("protocolVersion") instanceof String version) {
        http.putSessionHeader(McpHttpClient.VERSION_HEADER, version);
      }
    }
    handler
        .apply(Mono.just(message))
        .subscribe(_ -> {}, failure -> log.debug("Cannot handle an MCP message", failure));
    return isResponse;
  }

  /** Keeps open the optional stream on which the server announces changes to its tools. */
  private void receiveNotifications() {
    var events = new ResumableEventStream();
    boolean wasOpen = false;
    try {
      for (int failureCount = 1; ; failureCount++) {
        try (Response response = openStream(events)) {
          if (!isEventStream(response)) {
            return;
          }
          wasOpen = true;
          failureCount = 1;
          readMessages(response, events, null);
        } catch (IOException e) {
          if (e instanceof RequestNotExecutedException rejection
              && (!wasOpen || rejection.isSessionExpired())) {
            if (wasOpen) {
              onSessionExpired.accept("the server no longer has the session");
            }
            return;
          }
          log.debug("Cannot open an MCP server's notification stream", e);
        }
        if (executor.isShutdown()) {
          return;
        }
        time.sleep(events.getRetryDelay().plus(Backoff.RECONNECT.delay(failureCount)));
      }
    } catch (InterruptedException _) {
      // The transport was closed.
    }
  }

  @Override
  public Mono<Void> closeGracefully() {
    return Mono.fromRunnable(() -> {
      executor.shutdownNow();
      if (http.hasSession()) {
        Thread request = Thread.startVirtualThread(this::deleteSession);
        CompletableFuture.delayedExecutor(SESSION_DELETE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .execute(request::interrupt);
      }
    });
  }

  private void deleteSession() {
    try {
      http.sendRequest("DELETE", null, Map.of()).close();
    } catch (IOException e) {
      log.debug("Cannot delete an MCP session", e);
    }
  }

  @Override
  public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
    return jsonMapper.convertValue(data, type);
  }
}
