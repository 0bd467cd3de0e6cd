package dev.laneway.runtime.admin;

import dev.laneway.plugin.Time;
import dev.laneway.runtime.config.RetentionConfig;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.runtime.why.TextFormats;
import dev.laneway.store.api.GroupContextTable;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the {@code retention} settings every hour. */
final class RetentionService implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(RetentionService.class);
  private static final Duration INITIAL_DELAY = Duration.ofMinutes(1);
  private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);

  private final RetentionDeleter deleter;

  private final SearchIndexer indexer;
  private final LiveConfig config;
  private final Time time;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  RetentionService(RetentionDeleter deleter, SearchIndexer indexer, LiveConfig config, Time time) {

    this.deleter = deleter;

    this.indexer = indexer;
    this.config = config;
    this.time = time;
  }

  @Override
  public void start() {
    executor.execute(() -> {
      try {
        time.sleep(INITIAL_DELAY);
        while (true) {
          deleteExpiredRecords(config.get().retention());
          time.sleep(SWEEP_INTERVAL);
        }
      } catch (InterruptedException _) {
        // The gateway is stopping; the next start deletes the remaining records.
      }
    });
  }

  private void deleteExpiredRecords(RetentionConfig retention) throws InterruptedException {
    try {
      // Includes the rows that would expire before the next sweep.
      deleter.deleteGroupContextBefore(
          time.instant().minus(GroupContextTable.RETENTION).plus(SWEEP_INTERVAL));
      if (retention.sessions() != null) {
        int deletedCount =
            deleter.deleteSessionsUnusedSince(time.instant().minus(retention.sessions()));
        if (deletedCount > 0) {
          log.info(
              "retention.sessions deleted {}", TextFormats.formatCount(deletedCount, "session"));
        }
      }
      if (retention.messages() != null) {
        deleter.deleteMessagesEndedBefore(time.instant().minus(retention.messages()));
        indexer.scheduleIndexing();
      }
    } catch (RuntimeException e) {
      log.warn("Failed to delete expired records; retrying in 1 h: {}", e.toString());
    }
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
