package dev.laneway.embedded.mcp;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Records whether and why an MCP connection closed. Thread-safe; the first reason is kept. */
final class McpCloseState {
  private final Runnable onClose;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Sinks.Empty<Void> closeSignal = Sinks.empty();
  private volatile @Nullable String reason;

  McpCloseState(Runnable onClose) {
    this.onClose = onClose;
  }

  synchronized void markClosed(String closeReason) {
    if (reason == null) {
      onClose.run();
      reason = closeReason;
      closed.countDown();
      closeSignal.tryEmitError(new IOException(closeReason));
    }
  }

  /**
   * Returns {@code request}, failing with an {@link IOException} if the connection closes first.
   */
  <T> Mono<T> failOnClose(Mono<T> request) {
    return closeSignal.asMono().then(Mono.<T>never()).or(request);
  }

  Optional<String> getReason() {
    return Optional.ofNullable(reason);
  }

  String awaitReason() throws InterruptedException {
    closed.await();
    return requireNonNull(reason);
  }
}
