package dev.laneway.runtime.alerts;

import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the checks periodically, while alerts are enabled and there is an owner. */
final class AlertService implements GatewayComponent {
  private static final Logger log = LoggerFactory.getLogger(AlertService.class);
  private static final long MIN_POLL_MILLIS = 100;
  private static final long MAX_POLL_MILLIS = 5000;
  private static final int POLLS_PER_DELAY = 10;

  private final LiveConfig config;
  private final Time time;
  private final TransactionLoop loop;
  private final OutboxControl outbox;
  private final HealthProbe probe;
  private final IncidentReporter incidents;
  private final StorageMonitor storage;
  private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

  AlertService(
      LiveConfig config,
      Time time,
      TransactionLoop loop,
      OutboxControl outbox,
      HealthProbe probe,
      IncidentReporter incidents,
      StorageMonitor storage) {
    this.config = config;
    this.time = time;
    this.loop = loop;
    this.outbox = outbox;
    this.probe = probe;
    this.incidents = incidents;
    this.storage = storage;
  }

  @Override
  public void start() {
    outbox.addSendListener(probe);
    executor.execute(() -> {
      try {
        while (true) {
          Duration delay = config.get().diagnostics().alerts().delay();
          if (isActive()) {
            runChecks(delay);
          }
          time.sleep(
              Duration.ofMillis(
                  Math.clamp(
                      delay.toMillis() / POLLS_PER_DELAY, MIN_POLL_MILLIS, MAX_POLL_MILLIS)));
        }
      } catch (InterruptedException _) {
        // The gateway is stopping.
      }
    });
  }

  private boolean isActive() {
    return config.get().diagnostics().alerts().enabled()
        && !config.get().commands().ownerAllowFrom().isEmpty();
  }

  private void runChecks(Duration delay) throws InterruptedException {
    try {
      // Other alerts need a commit, and a storage failure makes channels fail too.
      if (storage.checkStorage(delay)) {
        loop.run(transaction -> incidents.reportChanges(transaction, delay)).get();
      }
    } catch (ExecutionException e) {
      log.debug("The alert check was rolled back: {}", e.getMessage());
    } catch (RuntimeException e) {
      log.warn("The alert check failed", e);
    }
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
