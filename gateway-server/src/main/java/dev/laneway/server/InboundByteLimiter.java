package dev.laneway.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * Counts the bytes of a partially received message, and limits their total over all connections.
 */
final class InboundByteLimiter extends ChannelInboundHandlerAdapter {
  private static final List<Class<? extends ChannelHandler>> BUFFERING_HANDLERS =
      List.of(WebSocketFrameDecoder.class, WebSocketFrameAggregator.class, BodyAggregator.class);

  private final ServerContext serverContext;
  private long partialMessageBytes;
  private long remainingBytes = Long.MAX_VALUE;
  private boolean discarding;
  private boolean inputReceived = true;

  InboundByteLimiter(ServerContext serverContext) {
    this.serverContext = serverContext;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var bytes = (ByteBuf) message;
    inputReceived = true;
    if (!discarding) {
      partialMessageBytes += bytes.readableBytes();
      remainingBytes -= bytes.readableBytes();
      long totalBytes = serverContext.inboundBytes().addAndGet(bytes.readableBytes());
      if (remainingBytes < 0) {
        context.fireUserEventTriggered(
            CloseEvent.ofOversizedMessage(
                "at most "
                    + serverContext.limits().maxHandshakeBytes()
                    + " bytes may be sent before the handshake completes"));
      } else if (totalBytes > serverContext.limits().maxSharedBufferBytes()
          && partialMessageBytes > ServerLimits.GUARANTEED_BUFFER_BYTES) {
        context.fireUserEventTriggered(
            CloseEvent.ofOverload(
                "too many large messages are being received concurrently; retry later"));
      }
    }
    if (discarding) {
      bytes.release();
    } else {
      context.fireChannelRead(bytes);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    onMessageComplete();
    context.fireChannelInactive();
  }

  void onMessageComplete() {
    serverContext.inboundBytes().addAndGet(-partialMessageBytes);
    partialMessageBytes = 0;
  }

  /** Sets the number of further bytes that the connection may send. */
  void limitRemainingBytes(long bytes) {
    remainingBytes = bytes;
  }

  /** Returns true if any input was received since the previous call. */
  boolean pollInputReceived() {
    boolean received = inputReceived;
    inputReceived = false;
    return received;
  }

  /**
   * Discards further input and closes the connection after 1 s. Closing with unread input would
   * send a TCP reset, and the peer could lose the close reason.
   */
  void discardAndClose(ChannelHandlerContext context) {
    ChannelPipeline pipeline = context.pipeline();
    discarding = true;
    onMessageComplete();
    // Deferred because one of these handlers may be on the call stack. Removing them releases their
    // buffers.
    context
        .executor()
        .execute(() ->
            BUFFERING_HANDLERS.stream()
                .map(pipeline::get)
                .filter(Objects::nonNull)
                .forEach(pipeline::remove));
    context.channel().config().setAutoRead(true);
    context.executor().schedule(() -> context.channel().close(), 1, TimeUnit.SECONDS);
  }

  boolean isDiscarding() {
    return discarding;
  }
}
