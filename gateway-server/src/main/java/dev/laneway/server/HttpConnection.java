package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.server.WebResponse;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketHandshakeException;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Handles an HTTP connection: writes its responses in order, or upgrades it to a WebSocket. */
final class HttpConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final Logger log = LoggerFactory.getLogger(HttpConnection.class);
  private static final int IDLE_TIMEOUT_SECONDS = 60;
  private static final int MAX_PIPELINED_REQUESTS = 16;

  private final ServerContext serverContext;
  private final InboundByteLimiter inboundLimiter;
  private final HttpRouter router;
  private @Nullable Future<?> idleTimeoutTask;

  /** Completes when the previous response is written, which keeps pipelined responses in order. */
  private CompletableFuture<?> previousResponse = completedFuture(true);

  private int pendingResponseCount;
  private int activeHandlerCount;

  HttpConnection(ServerContext serverContext, InboundByteLimiter inboundLimiter) {
    this.serverContext = serverContext;
    this.inboundLimiter = inboundLimiter;
    this.router = new HttpRouter(serverContext);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    scheduleIdleTimeout(context);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    cancelIdleTimeout();
  }

  private void scheduleIdleTimeout(ChannelHandlerContext context) {
    idleTimeoutTask =
        context.executor().schedule(() -> context.close(), IDLE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  private void cancelIdleTimeout() {
    if (idleTimeoutTask != null) {
      idleTimeoutTask.cancel(false);
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    if (inboundLimiter.isDiscarding()) {
      return;
    }
    inboundLimiter.onMessageComplete();

    if (request.decoderResult().isFailure()) {
      rejectAndClose(
          context, 400, "The request is malformed, or its line or headers are too long.");
    } else if (pendingResponseCount >= MAX_PIPELINED_REQUESTS) {
      context.close();
    } else if (request
        .headers()
        .containsValue(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)) {
      serverContext
          .originValidator()
          .findRejectionReason(request.headers())
          .ifPresentOrElse(
              rejectionReason -> rejectAndClose(context, 403, rejectionReason),
              () -> upgradeToWebSocket(context, request));
    } else {
      boolean keepAlive = HttpUtil.isKeepAlive(request);
      CompletableFuture<WebResponse> response =
          router
              .routeRequest(request, getRemoteAddress(context))
              .exceptionally(HttpRouter::toErrorResponse);
      pendingResponseCount++;
      beginHandler(context);
      previousResponse =
          response
              .thenCombine(previousResponse, (webResponse, _) -> webResponse)
              .thenComposeAsync(
                  webResponse -> writeResponse(context, webResponse, keepAlive), context.executor())
              .whenCompleteAsync((_, _) -> endHandler(context), context.executor());
    }
  }

  /**
   * Exempts the connection from the idle timeout and from eviction while a response is being
   * produced.
   */
  private void beginHandler(ChannelHandlerContext context) {
    activeHandlerCount++;
    cancelIdleTimeout();
    serverContext.connections().removeAnonymous(context.channel());
  }

  private void endHandler(ChannelHandlerContext context) {
    if (--activeHandlerCount == 0 && !context.isRemoved() && context.channel().isActive()) {
      scheduleIdleTimeout(context);
      serverContext.connections().restoreAnonymous(context.channel());
    }
  }

  /** Returns a future that completes when the last part of {@code response} is enqueued. */
  private CompletableFuture<Void> writeResponse(
      ChannelHandlerContext context, WebResponse response, boolean keepAlive) {
    FullHttpResponse encoded;
    try {
      encoded = toHttpResponse(response);
    } catch (RuntimeException e) {
      return writeResponse(context, HttpRouter.toErrorResponse(e), keepAlive);
    }
    HttpUtil.setKeepAlive(encoded, keepAlive);
    WebResponse.StreamedBody body = response.streamedBody();
    if (body == null) {
      writeLastPart(context, encoded, keepAlive);
      return CompletableFuture.allOf();
    }
    var head =
        new DefaultHttpResponse(encoded.protocolVersion(), encoded.status(), encoded.headers());
    HttpUtil.setTransferEncodingChunked(head, true);
    context.writeAndFlush(head);
    return CompletableFuture.runAsync(
        () -> {
          try {
            body.writeTo(new ChunkedOutputStream(context.channel()));
            writeLastPart(context, LastHttpContent.EMPTY_LAST_CONTENT, keepAlive);
          } catch (IOException | InterruptedException e) {
            context.close();
          } catch (RuntimeException e) {
            log.error("A streamed response failed", e);
            context.close();
          }
        },
        Thread::startVirtualThread);
  }

  private void writeLastPart(
      ChannelHandlerContext context, LastHttpContent part, boolean keepAlive) {
    context
        .writeAndFlush(part)
        .addListener(_ -> pendingResponseCount--)
        .addListener(
            keepAlive ? ChannelFutureListener.CLOSE_ON_FAILURE : ChannelFutureListener.CLOSE);
  }

  private void upgradeToWebSocket(ChannelHandlerContext context, FullHttpRequest request) {
    // The connection stays evictable until its handshake, even if an earlier response is pending.
    serverContext.connections().restoreAnonymous(context.channel());
    int maxFrameBytes = serverContext.limits().maxFrameBytes();
    var decoderConfig =
        WebSocketDecoderConfig.newBuilder()
            .maxFramePayloadLength(maxFrameBytes)
            .closeOnProtocolViolation(false)
            .build();
    try {
      new WebSocketServerHandshaker13(request.uri(), null, decoderConfig)
          .handshake(context.channel(), request)
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    } catch (WebSocketHandshakeException e) {
      rejectAndClose(context, 400, "The WebSocket upgrade is malformed.");
      return;
    }
    var handshake =
        new HandshakeHandler(
            serverContext,
            inboundLimiter,
            new OutboundFrameQueue(context.channel(), serverContext),
            getRemoteAddress(context));
    context.pipeline().addLast(new WebSocketFrameAggregator(maxFrameBytes), handshake).remove(this);
    handshake.sendChallenge(context.pipeline().context(handshake));
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof CloseEvent closeEvent) {
      rejectAndClose(context, closeEvent.httpStatus().code(), closeEvent.reason());
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException || cause instanceof PrematureChannelClosureException)) {
      log.warn("Closing an HTTP connection after an error", cause);
    }
    context.close();
  }

  private void rejectAndClose(ChannelHandlerContext context, int status, String reason) {
    if (!inboundLimiter.isDiscarding()) {
      log.debug("Rejected an HTTP request from {}: {}", context.channel().remoteAddress(), reason);
      inboundLimiter.discardAndClose(context);
      FullHttpResponse response = toHttpResponse(WebResponse.text(status, reason));
      HttpUtil.setKeepAlive(response, false);
      context.writeAndFlush(response);
    }
  }

  private static FullHttpResponse toHttpResponse(WebResponse webResponse) {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(webResponse.status()),
            Unpooled.wrappedBuffer(webResponse.body()));
    response
        .headers()
        .set("x-content-type-options", "nosniff")
        .set(HttpHeaderNames.CACHE_CONTROL, "no-store");
    webResponse.headers().forEach(response.headers()::set);
    HttpUtil.setContentLength(response, webResponse.body().length);
    return response;
  }

  private static String getRemoteAddress(ChannelHandlerContext context) {
    return ((InetSocketAddress) context.channel().remoteAddress()).getAddress().getHostAddress();
  }
}
