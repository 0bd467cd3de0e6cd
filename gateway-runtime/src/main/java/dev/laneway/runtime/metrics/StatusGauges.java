package dev.laneway.runtime.metrics;

import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.LaneStatus;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.AccountId;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The gauges that are sampled for each scrape. An update removes the series of deleted lanes and
 * accounts.
 */
final class StatusGauges {
  private final MultiGauge laneCapacity;
  private final MultiGauge laneRunning;
  private final MultiGauge laneWaiting;
  private final MultiGauge channelUp;
  private final MultiGauge outboxChunks;
  private final MultiGauge providerFailing;
  private final MultiGauge sendsFailing;
  private final AtomicInteger suspendedCount = new AtomicInteger();

  StatusGauges(MeterRegistry registry, LiveConfig config, TransactionLoop loop, Time time) {
    laneCapacity =
        registerGauge(registry, "laneway.lane.capacity", "The lane's number of permits.");
    laneRunning = registerGauge(registry, "laneway.lane.running", "Runs that hold a permit.");
    laneWaiting =
        registerGauge(registry, "laneway.lane.waiting", "Sessions that wait for a permit.");
    channelUp =
        registerGauge(registry, "laneway.channel.up", "1 if the account is receiving messages.");
    outboxChunks =
        registerGauge(registry, "laneway.outbox.chunks", "Chunks that are not confirmed as sent.");
    sendsFailing =
        registerGauge(registry, "laneway.sends.failing", "1 while the account's sends fail.");
    providerFailing =
        registerGauge(
            registry,
            "laneway.provider.failing",
            "1 while the provider's latest calls have failed.");
    Gauge.builder("laneway.sessions.suspended", suspendedCount::get)
        .description("Sessions that wait for a provider.")
        .register(registry);
    Gauge.builder(
            "laneway.storage.failing",
            () ->
                loop.getLastFailure()
                        .filter(failure -> failure.isRecent(time.instant()))
                        .isPresent()
                    ? 1
                    : 0)
        .description("1 if a commit failed in the last minute.")
        .register(registry);
    Gauge.builder("laneway.config.in.force", () -> config.getReloadError().isEmpty() ? 1 : 0)
        .description("1 if the configuration file is fully applied.")
        .register(registry);
  }

  private static MultiGauge registerGauge(MeterRegistry registry, String name, String description) {
    return MultiGauge.builder(name).description(description).register(registry);
  }

  void updateLanes(List<LaneStatus> lanes) {
    Function<LaneStatus, Tags> toTags = lane -> Tags.of("lane", lane.name());
    replaceRows(laneCapacity, lanes.stream(), toTags, LaneStatus::cap);
    replaceRows(laneRunning, lanes.stream(), toTags, lane -> lane.running().size());
    replaceRows(laneWaiting, lanes.stream(), toTags, lane -> lane.waiting().size());
  }

  /** A standby account has no series, because the node that owns the account reports it. */
  void updateAccounts(List<AccountStatus> statuses) {
    replaceRows(
        channelUp,
        statuses.stream().filter(status -> status.state() != AccountStatus.State.STANDBY),
        status -> toTags(status.account()),
        status -> status.state() == AccountStatus.State.ALIVE ? 1 : 0);
  }

  void updateProviders(List<ProviderStatus> failing, int suspendedSessionCount) {
    replaceRows(
        providerFailing,
        failing.stream(),
        status -> Tags.of("provider", status.provider()),
        _ -> 1);
    suspendedCount.set(suspendedSessionCount);
  }

  void updateSends(List<SendHealth> failing) {
    replaceRows(sendsFailing, failing.stream(), health -> toTags(health.account()), _ -> 1);
  }

  private static Tags toTags(AccountId account) {
    return Tags.of("channel", account.channel(), "account", account.name());
  }

  void updateOutbox(Map<OutboxRow.State, Long> rowCounts) {
    replaceRows(
        outboxChunks,
        Stream.of(OutboxRow.State.values()).filter(state -> state != OutboxRow.State.SENT),
        state -> Tags.of("state", EnumNames.format(state)),
        state -> rowCounts.getOrDefault(state, 0L));
  }

  private static <T> void replaceRows(
      MultiGauge gauge, Stream<T> items, Function<T, Tags> toTags, Function<T, Number> toValue) {
    gauge.register(
        items.map(item -> MultiGauge.Row.of(toTags.apply(item), toValue.apply(item))).toList(),
        /* overwrite= */ true);
  }
}
