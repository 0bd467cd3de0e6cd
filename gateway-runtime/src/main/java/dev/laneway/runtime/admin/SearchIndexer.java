package dev.laneway.runtime.admin;

import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Updates the full-text index shortly after sessions change, in batches. It does nothing while they
 * are idle.
 */
final class SearchIndexer implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(SearchIndexer.class);
  private static final Duration DEBOUNCE_INTERVAL = Duration.ofSeconds(1);

  /** Leaves the writer thread to other work between two batches. */
  private static final Duration BATCH_INTERVAL = Duration.ofMillis(10);

  private final TransactionLoop loop;
  private final Conversations conversations;
  private final Time time;
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  SearchIndexer(TransactionLoop loop, Conversations conversations, Time time) {
    this.loop = loop;
    this.conversations = conversations;
    this.time = time;
  }

  @Override
  public void start() {
    conversations.watch(_ -> scheduleIndexing());
    conversations.watchChanges((_, _) -> scheduleIndexing());
  }

  /** Indexes one batch now. The result is true if changed rows remain. */
  CompletableFuture<Boolean> indexBatch() {
    return loop.call(transaction -> transaction.tables().textIndex().indexPending());
  }

  /** Indexes all changed rows after the debounce interval. Thread-safe. */
  void scheduleIndexing() {
    if (!scheduled.getAndSet(true)) {
      try {
        executor.execute(this::indexAll);
      } catch (RejectedExecutionException _) {
        // The gateway is stopping, and the queue is stored.
      }
    }
  }

  private void indexAll() {
    try {
      time.sleep(DEBOUNCE_INTERVAL);
      boolean hasPending = true;
      while (hasPending) {
        // Cleared on the writer thread, so that any later commit schedules another pass.
        hasPending =
            loop.call(
                    transaction -> {
                      boolean remains = transaction.tables().textIndex().indexPending();
                      scheduled.set(remains);
                      return remains;
                    })
                .get();
        if (hasPending) {
          time.sleep(BATCH_INTERVAL);
        }
      }
    } catch (ExecutionException e) {
      scheduled.set(false);
      log.debug("Indexing failed, and resumes after the next change: {}", e.toString());
    } catch (InterruptedException _) {
      // The gateway is stopping, and the queue is stored.
    }
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
