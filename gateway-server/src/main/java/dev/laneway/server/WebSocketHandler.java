package dev.laneway.server;

import dev.laneway.plugin.server.MethodException;
import io.netty.buffer.ByteBufInputStream;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The WebSocket handling that is common before and after authentication: control frames, request
 * decoding and closing.
 */
abstract class WebSocketHandler extends SimpleChannelInboundHandler<WebSocketFrame> {
  private static final Logger log = LoggerFactory.getLogger(WebSocketHandler.class);

  final ServerContext serverContext;
  final InboundByteLimiter inboundLimiter;
  final OutboundFrameQueue output;

  WebSocketHandler(
      ServerContext serverContext, InboundByteLimiter inboundLimiter, OutboundFrameQueue output) {
    this.serverContext = serverContext;
    this.inboundLimiter = inboundLimiter;
    this.output = output;
  }

  abstract void onRequest(ChannelHandlerContext context, RpcCodec.Request request, int sizeBytes);

  @Override
  protected final void channelRead0(ChannelHandlerContext context, WebSocketFrame frame) {
    if (inboundLimiter.isDiscarding()) {
      return;
    }
    switch (frame) {
      case PingWebSocketFrame ping -> {
        if (context.channel().isWritable()) {
          context.writeAndFlush(new PongWebSocketFrame(ping.content().retain()));
        }
      }
      case PongWebSocketFrame _ -> {}
      case CloseWebSocketFrame close -> {
        output.close();
        inboundLimiter.discardAndClose(context);
        context.writeAndFlush(close.retain()).addListener(ChannelFutureListener.CLOSE);
      }
      default -> {
        inboundLimiter.onMessageComplete();
        int sizeBytes = frame.content().readableBytes();
        RpcCodec.Request request;
        try {
          request = serverContext.codec().decodeRequest(new ByteBufInputStream(frame.content()));
        } catch (MethodException malformed) {
          // A malformed frame has no request id to respond to, so the error is reported in the
          // close frame.
          closeWith(context, CloseEvent.ofPolicyViolation(String.valueOf(malformed.getMessage())));
          return;
        }
        onRequest(context, request, sizeBytes);
      }
    }
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    if (context.channel().isWritable()) {
      // Deferred because this callback can run inside a flush.
      context.executor().execute(output::flushFrames);
    }
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof CloseEvent closeEvent) {
      closeWith(context, closeEvent);
    }
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof TooLongFrameException
        || (cause instanceof CorruptedWebSocketFrameException corrupt
            && corrupt.closeStatus().equals(WebSocketCloseStatus.MESSAGE_TOO_BIG))) {
      closeWith(
          context,
          CloseEvent.ofOversizedMessage(
              "the frame exceeds the limit of "
                  + serverContext.limits().maxFrameBytes()
                  + " bytes"));
    } else if (cause instanceof CorruptedWebSocketFrameException corrupt) {
      closeWith(
          context,
          new CloseEvent(
              corrupt.closeStatus(),
              HttpResponseStatus.BAD_REQUEST,
              "the WebSocket frame is malformed"));
    } else {
      if (!(cause instanceof IOException)) {
        log.warn("Closing a WebSocket after an error", cause);
      }
      context.close();
    }
  }

  final void closeWith(ChannelHandlerContext context, CloseEvent closeEvent) {
    if (inboundLimiter.isDiscarding()) {
      return;
    }
    log.debug(
        "Closing the WebSocket of {}: {}", context.channel().remoteAddress(), closeEvent.reason());
    inboundLimiter.discardAndClose(context);
    output.flushFrames();
    output.close();
    context.writeAndFlush(new CloseWebSocketFrame(closeEvent.closeStatus(), closeEvent.reason()));
  }
}
