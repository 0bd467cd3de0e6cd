package dev.laneway.server;

import static dev.laneway.server.EventLoopChecks.checkInEventLoop;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.server.Reply;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import dev.laneway.server.auth.Principal;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An authenticated WebSocket connection. */
final class ClientConnection extends WebSocketHandler implements Client {
  /** The minimum size charged for a request, which bounds the number of pending requests. */
  private static final int MIN_REQUEST_BYTES = 8 << 10;

  private static final int MAX_IDLE_TICKS = 3;

  private final Channel channel;
  private final String id;
  private final Principal principal;
  private final Set<Scope> scopes;
  private final Set<String> capabilities;
  private final AtomicLong pendingRequestBytes = new AtomicLong();
  private int idleTickCount;

  ClientConnection(
      WebSocketHandler socket,
      Channel channel,
      String id,
      Principal principal,
      Set<Scope> scopes,
      Set<String> capabilities) {
    super(socket.serverContext, socket.inboundLimiter, socket.output);
    this.channel = channel;
    this.id = id;
    this.principal = principal;
    this.scopes = scopes;
    this.capabilities = capabilities;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public String name() {
    return principal.name();
  }

  Principal getPrincipal() {
    return principal;
  }

  @Override
  public boolean has(Scope scope) {
    return scopes.contains(scope);
  }

  @Override
  public boolean declares(String capability) {
    return capabilities.contains(capability);
  }

  @Override
  public void emit(String event, Object payload) {
    output.enqueueFrame(Frames.createEvent(event, payload));
  }

  @Override
  public void emitShared(SharedEvent event, boolean isUrgent) {
    output.enqueueBytes(event.encodeOnce(this::encodeEvent), isUrgent);
  }

  private byte[] encodeEvent(SharedEvent event) {
    return serverContext
        .codec()
        .encodeFrame(Frames.createEvent(event.getName(), event.getPayload()));
  }

  @Override
  public void onClose(Runnable listener) {
    channel.closeFuture().addListener(_ -> listener.run());
  }

  void closeWith(CloseEvent closeEvent) {
    channel.pipeline().fireUserEventTriggered(closeEvent);
  }

  /**
   * Schedules a heartbeat per connection, so that the heartbeats of many clients are spread over
   * the interval.
   */
  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    long intervalMillis = serverContext.limits().tickInterval().toMillis();
    Future<?> tickTask =
        context
            .executor()
            .scheduleWithFixedDelay(
                this::sendHeartbeat, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
    onClose(() -> tickTask.cancel(false));
  }

  /**
   * Sends a {@code tick} event and a ping, or closes the connection after {@link #MAX_IDLE_TICKS}
   * intervals without input.
   */
  private void sendHeartbeat() {
    checkInEventLoop(channel.eventLoop());
    idleTickCount =
        inboundLimiter.pollInputReceived() || !channel.config().isAutoRead()
            ? 0
            : idleTickCount + 1;
    if (idleTickCount >= MAX_IDLE_TICKS) {
      closeWith(
          CloseEvent.ofPolicyViolation(
              "no pong received for " + MAX_IDLE_TICKS + " tick intervals"));
    } else if (!inboundLimiter.isDiscarding()) {
      emit("tick", Map.of("ts", serverContext.time().millis()));
      channel.writeAndFlush(new PingWebSocketFrame());
    }
  }

  @Override
  void onRequest(ChannelHandlerContext context, RpcCodec.Request request, int sizeBytes) {
    String requestId = request.id();
    int chargedBytes = Math.max(sizeBytes, MIN_REQUEST_BYTES);
    if (pendingRequestBytes.addAndGet(chargedBytes) > serverContext.limits().maxFrameBytes()) {
      applyBackpressure();
    }
    CompletableFuture<?> result;
    try {
      var method = serverContext.endpoints().findMethod(request.method());
      if (method == null) {
        throw new MethodException(Code.INVALID_REQUEST, "unknown method: " + request.method());
      }
      result = invokeMethod(method, request.params());
    } catch (RuntimeException e) {
      result = failedFuture(e);
    }
    result.whenComplete((payload, failure) -> {
      if (pendingRequestBytes.getAndAdd(-chargedBytes) > serverContext.limits().maxFrameBytes()) {
        channel.eventLoop().execute(this::applyBackpressure);
      }
      try {
        if (failure == null) {
          sendResponse(requestId, payload);
        } else {
          output.enqueueFrame(Frames.createError(requestId, failure));
        }
      } catch (RuntimeException e) {
        output.enqueueFrame(Frames.createError(requestId, e));
      }
    });
  }

  /** Suspends reading while the client's pending requests exceed the frame size limit. */
  private void applyBackpressure() {
    channel
        .config()
        .setAutoRead(pendingRequestBytes.get() <= serverContext.limits().maxFrameBytes());
  }

  private <P> CompletableFuture<?> invokeMethod(
      EndpointRegistry.MethodEntry<P> entry, JsonNode params) {
    if (!has(entry.scope())) {
      throw new MethodException(
          Code.FORBIDDEN,
          principal.isGuest() && !principal.maxScope().includes(entry.scope())
              ? "guests may not use this method"
              : "missing scope: " + ConnectParams.toProtocolName(entry.scope()));
    }
    return entry.method().call(this, serverContext.codec().bindParams(params, entry.params()));
  }

  private void sendResponse(String requestId, @Nullable Object payload) {
    if (!(payload instanceof Reply reply)) {
      output.enqueueFrame(Frames.createSuccess(requestId, payload == null ? Map.of() : payload));
      return;
    }
    sendResponse(requestId, reply.payload());
    reply
        .then()
        .accept(
            new Reply.Sequel() {
              @Override
              public void respond(Object nextPayload) {
                ClientConnection.this.sendResponse(requestId, nextPayload);
              }

              @Override
              public void fail(MethodException error) {
                output.enqueueFrame(Frames.createError(requestId, error));
              }
            });
  }
}
