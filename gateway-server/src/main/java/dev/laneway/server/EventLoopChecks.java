package dev.laneway.server;

import io.netty.util.concurrent.EventExecutor;

/** Enforces the thread confinement of state that has no lock. */
final class EventLoopChecks {
  private EventLoopChecks() {}

  /** Throws {@link IllegalStateException} unless the current thread is {@code eventLoop}. */
  static void checkInEventLoop(EventExecutor eventLoop) {
    if (!eventLoop.inEventLoop()) {
      throw new IllegalStateException(
          "expected the server event loop, but called on " + Thread.currentThread());
    }
  }
}
