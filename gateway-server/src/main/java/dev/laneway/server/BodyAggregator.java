package dev.laneway.server;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import org.jspecify.annotations.Nullable;

/** Aggregates a request body. Unlike Netty's default, its 413 response states the size limit. */
final class BodyAggregator extends HttpObjectAggregator {
  BodyAggregator(int maxBytes) {
    super(maxBytes);
  }

  @Override
  protected @Nullable Object newContinueResponse(
      HttpMessage start, int maxBytes, ChannelPipeline pipeline) {
    return HttpUtil.getContentLength(start, -1L) > maxBytes
        ? null
        : super.newContinueResponse(start, maxBytes, pipeline);
  }

  @Override
  protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
    context.fireUserEventTriggered(
        CloseEvent.ofOversizedMessage(
            "The request body exceeds the limit of " + maxContentLength() + " bytes."));
  }
}
