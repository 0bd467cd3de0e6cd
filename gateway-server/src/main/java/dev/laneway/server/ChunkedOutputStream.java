package dev.laneway.server;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpContent;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;

/** Sends each write as one HTTP chunk, and blocks while the client is not reading. */
final class ChunkedOutputStream extends OutputStream {
  private static final long WRITE_TIMEOUT_SECONDS = 60;

  private final Channel channel;

  ChunkedOutputStream(Channel channel) {
    this.channel = channel;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (!channel.isActive()) {
      throw new IOException("the client has disconnected");
    }
    ChannelFuture written =
        channel.writeAndFlush(new DefaultHttpContent(Unpooled.copiedBuffer(bytes, offset, length)));
    if (!channel.isWritable()
        && !written.awaitUninterruptibly(WRITE_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      throw new IOException("the client read nothing for " + WRITE_TIMEOUT_SECONDS + " s");
    }
  }
}
