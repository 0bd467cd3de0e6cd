package dev.laneway.embedded.mcp;

import static java.util.Objects.requireNonNull;

import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * Adds cancellation of tool calls. The SDK does not expose request ids, so this transport records
 * them as requests are sent.
 */
final class CancellingTransport implements McpClientTransport {
  /** The metadata key of the token that identifies a tool call. */
  static final String PROGRESS_TOKEN_KEY = "progressToken";

  static final String CANCELLED_METHOD = "notifications/cancelled";

  private final McpClientTransport delegate;
  private final Map<Object, Object> requestIds = new ConcurrentHashMap<>();

  CancellingTransport(McpClientTransport delegate) {
    this.delegate = delegate;
  }

  void cancelRequest(String token) {
    Object id = requestIds.remove(token);
    if (id != null) {
      delegate
          .sendMessage(new McpSchema.JSONRPCNotification(CANCELLED_METHOD, Map.of("requestId", id)))
          .onErrorComplete()
          .subscribe();
    }
  }

  void removeRequest(String token) {
    requestIds.remove(token);
  }

  @Override
  public Mono<Void> sendMessage(JSONRPCMessage message) {
    if (message instanceof McpSchema.JSONRPCRequest request
        && request.params() instanceof McpSchema.CallToolRequest call) {
      requestIds.put(requireNonNull(call.meta().get(PROGRESS_TOKEN_KEY)), request.id());
    }
    return delegate.sendMessage(message);
  }

  @Override
  public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
    return delegate.connect(handler);
  }

  @Override
  public void setExceptionHandler(Consumer<Throwable> handler) {
    delegate.setExceptionHandler(handler);
  }

  @Override
  public Mono<Void> closeGracefully() {
    return delegate.closeGracefully();
  }

  @Override
  public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
    return delegate.unmarshalFrom(data, type);
  }

  @Override
  public List<String> protocolVersions() {
    return delegate.protocolVersions();
  }
}
