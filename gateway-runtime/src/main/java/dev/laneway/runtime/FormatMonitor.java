package dev.laneway.runtime;

import dev.laneway.plugin.Time;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.NewerFormatException;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that another node has migrated the shared database to a format that this build cannot
 * use.
 */
final class FormatMonitor implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(FormatMonitor.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private final Store store;
  private final Time time;
  private final CompletableFuture<NewerFormatException> failure = new CompletableFuture<>();
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  FormatMonitor(Store store, Time time) {
    this.store = store;
    this.time = time;
  }

  /** Returns a future that completes once the store rejects all writes because of its format. */
  CompletableFuture<NewerFormatException> getFailure() {
    return failure;
  }

  @Override
  public void start() {
    if (store.clusterConnection().isPresent()) {
      executor.execute(this::pollFormat);
    }
  }

  private void pollFormat() {
    try {
      while (!failure.isDone()) {
        time.sleep(POLL_INTERVAL);
        try {
          store.verifyFormat();
        } catch (NewerFormatException e) {
          log.error("This node stops: {}", e.getMessage());
          failure.complete(e);
        } catch (StoreException e) {
          log.debug("Reading the database's format failed: {}", e.getMessage());
        }
      }
    } catch (InterruptedException _) {
      // The gateway is stopping.
    }
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
