package dev.laneway.server;

import io.netty.channel.EventLoop;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs the flushes that are not urgent in small batches. Each flush is a system call, so a thousand
 * in a row would delay every request. A connection's frames accumulate while it waits, and share
 * one flush. Thread-safe.
 */
final class FlushPacer {
  static final int BATCH_SIZE = 16;
  private static final long BATCH_INTERVAL_MILLIS = 1;

  private final EventLoop eventLoop;
  private final Queue<Runnable> flushes = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean batchScheduled = new AtomicBoolean();

  FlushPacer(EventLoop eventLoop) {
    this.eventLoop = eventLoop;
  }

  /**
   * Queues {@code flush}. Throws {@link RejectedExecutionException} after the server has closed.
   */
  void submitFlush(Runnable flush) {
    flushes.add(flush);
    scheduleBatch(0);
  }

  private void scheduleBatch(long delayMillis) {
    if (batchScheduled.compareAndSet(false, true)) {
      eventLoop.schedule(this::runBatch, delayMillis, TimeUnit.MILLISECONDS);
    }
  }

  private void runBatch() {
    try {
      for (int count = 0; count < BATCH_SIZE && !flushes.isEmpty(); count++) {
        flushes.remove().run();
      }
    } finally {
      batchScheduled.set(false);
      if (!flushes.isEmpty()) {
        scheduleBatch(BATCH_INTERVAL_MILLIS);
      }
    }
  }
}
