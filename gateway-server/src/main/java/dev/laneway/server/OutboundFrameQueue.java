package dev.laneway.server;

import static dev.laneway.server.EventLoopChecks.checkInEventLoop;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A WebSocket's outbound frames. Any thread enqueues without blocking. The event loop writes the
 * queued frames with one flush, while the channel is writable.
 */
final class OutboundFrameQueue {
  /**
   * A larger backlog is flushed without pacing, so that the delay does not make a client count as
   * slow.
   */
  private static final int MAX_PACED_BYTES = ServerLimits.GUARANTEED_BUFFER_BYTES / 2;

  private final Channel channel;
  private final ServerContext serverContext;
  private final Queue<byte[]> frames = new ConcurrentLinkedQueue<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicBoolean flushScheduled = new AtomicBoolean();
  private final AtomicBoolean pacedFlushScheduled = new AtomicBoolean();
  private volatile boolean closed;

  OutboundFrameQueue(Channel channel, ServerContext serverContext) {
    this.channel = channel;
    this.serverContext = serverContext;
    channel.closeFuture().addListener(_ -> close());
  }

  void enqueueFrame(Object frame) {
    enqueueBytes(serverContext.codec().encodeFrame(frame), true);
  }

  /** Enqueues an encoded frame. Unless {@code isUrgent}, the {@link FlushPacer} flushes it. */
  void enqueueBytes(byte[] bytes, boolean isUrgent) {
    if (closed) {
      return;
    }
    long previouslyQueuedBytes = queuedBytes.getAndAdd(bytes.length);
    long totalBytes = serverContext.outboundBytes().addAndGet(bytes.length);
    frames.add(bytes);
    if (previouslyQueuedBytes > serverContext.limits().maxBacklogBytes()
        || (previouslyQueuedBytes > ServerLimits.GUARANTEED_BUFFER_BYTES
            && totalBytes > serverContext.limits().maxSharedBufferBytes())) {
      close();
      channel
          .pipeline()
          .fireUserEventTriggered(CloseEvent.ofPolicyViolation("the client reads too slowly"));
    } else if (closed) {
      close();
    } else {
      scheduleFlush(isUrgent || previouslyQueuedBytes + bytes.length > MAX_PACED_BYTES);
    }
  }

  private void scheduleFlush(boolean isUrgent) {
    try {
      if (isUrgent && flushScheduled.compareAndSet(false, true)) {
        channel.eventLoop().execute(this::flushFrames);
      } else if (!isUrgent && pacedFlushScheduled.compareAndSet(false, true)) {
        serverContext
            .flushPacer()
            .submitFlush(() -> {
              pacedFlushScheduled.set(false);
              flushFrames();
            });
      }
    } catch (RejectedExecutionException serverClosed) {
      close();
    }
  }

  /** Writes queued frames while the channel is writable. Runs on the event loop. */
  void flushFrames() {
    checkInEventLoop(channel.eventLoop());
    flushScheduled.set(false);
    while (channel.isWritable()) {
      byte[] bytes = pollFrame();
      if (bytes == null) {
        break;
      }
      channel.write(new TextWebSocketFrame(Unpooled.wrappedBuffer(bytes)), channel.voidPromise());
    }
    channel.flush();
  }

  /** Discards queued frames and ignores later ones. */
  void close() {
    closed = true;
    while (pollFrame() != null) {}
  }

  private byte @Nullable [] pollFrame() {
    byte[] bytes = frames.poll();
    if (bytes != null) {
      queuedBytes.addAndGet(-bytes.length);
      serverContext.outboundBytes().addAndGet(-bytes.length);
    }
    return bytes;
  }
}
