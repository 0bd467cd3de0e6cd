package dev.laneway.runtime.metrics;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.Diagnosis;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.StoredMessage;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records pipeline events in counters and histograms, once their transaction has committed. */
final class PipelineMetrics implements PipelineListener {
  private static final Duration[] HISTOGRAM_BUCKETS =
      Stream.of(
              10, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 120_000, 300_000,
              900_000, 3_600_000)
          .map(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterProvider<Counter> messageCount;
  private final MeterProvider<Timer> messageDuration;
  private final MeterProvider<Timer> laneWait;
  private final MeterProvider<Counter> watchdogReportCount;

  PipelineMetrics(MeterRegistry registry) {
    messageCount =
        Counter.builder("laneway.messages")
            .description("Messages that have an outcome.")
            .withRegistry(registry);
    messageDuration =
        createHistogram(
            registry, "laneway.message.duration", "Time from a message's receipt to its outcome.");
    laneWait =
        createHistogram(registry, "laneway.lane.wait", "Time that runs waited for a lane permit.");
    watchdogReportCount =
        Counter.builder("laneway.watchdog.findings")
            .description("Watchdog reports.")
            .withRegistry(registry);
  }

  static MeterProvider<Timer> createHistogram(
      MeterRegistry registry, String name, String description) {
    return Timer.builder(name)
        .description(description)
        .serviceLevelObjectives(HISTOGRAM_BUCKETS)
        .withRegistry(registry);
  }

  @Override
  public void onMessageEnded(
      Transaction transaction, StoredMessage message, Entry.@Nullable Assistant answer) {
    OutcomeRecord outcome = requireNonNull(message.state().outcome());
    var tags =
        Tags.of(
            "channel",
            message.source().account().channel(),
            "outcome",
            EnumNames.format(outcome.outcome()));
    // The wall clock can have been set back since the message was received.
    long durationMillis =
        Math.max(0, Duration.between(message.receivedAt(), transaction.now()).toMillis());
    transaction.afterCommit(() -> {
      messageCount.withTags(tags).increment();
      messageDuration.withTags(tags).record(Duration.ofMillis(durationMillis));
    });
  }

  @Override
  public void onRunStarted(Transaction transaction, String lane, long waitedMillis) {
    transaction.afterCommit(
        () -> laneWait.withTag("lane", lane).record(Duration.ofMillis(waitedMillis)));
  }

  @Override
  public void onWatchdogReport(Transaction transaction, Diagnosis report) {
    transaction.afterCommit(
        () -> watchdogReportCount.withTag("kind", EnumNames.format(report.kind())).increment());
  }
}
