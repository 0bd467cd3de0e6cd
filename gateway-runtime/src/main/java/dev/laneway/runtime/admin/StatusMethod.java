package dev.laneway.runtime.admin;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.installation.Version;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.runtime.why.TextFormats;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves {@code admin.status}. */
final class StatusMethod implements GatewayComponent {

  record ChannelHealth(
      String channel,
      String account,
      AccountStatus.State state,
      Instant since,
      @Nullable Instant lastAlive,
      String problem,
      @JsonProperty("fix") String remediation) {}

  record FailingSends(
      String channel, String account, Instant since, String lastError, long waiting) {}

  record Status(
      Instant now,
      String version,
      Instant startedAt,
      List<QueueSnapshot.Lane> lanes,
      QueueSnapshot.Queued queued,
      List<ChannelHealth> channels,
      AdminViews.Backlog backlog,
      List<String> problems,
      List<ProviderStatus> providers,
      int suspended,
      List<FailingSends> failingSends,
      ThroughputTimeSeries.Chart series,
      @Nullable List<ClusterTable.Node> nodes) {}

  /**
   * The part of the status that is read from the store. {@code nodes} and {@code laneQueues} are
   * set only in a cluster.
   */
  private record StoredStatus(
      AdminViews.Backlog backlog,
      @Nullable List<ClusterTable.Node> nodes,
      Map<String, QueueSnapshot.SharedLaneQueue> laneQueues) {}

  private final AdminMethodRegistrar methods;
  private final TransactionLoop loop;
  private final QueueInspector queues;
  private final AccountManager accounts;
  private final OutboxControl outbox;
  private final ThroughputTimeSeries series;
  private final LiveConfig config;
  private final Store store;
  private final Time time;
  private final Instant startedAt;

  StatusMethod(
      AdminMethodRegistrar methods,
      TransactionLoop loop,
      QueueInspector queues,
      AccountManager accounts,
      OutboxControl outbox,
      ThroughputTimeSeries series,
      LiveConfig config,
      Store store,
      Time time) {
    this.methods = methods;
    this.loop = loop;
    this.queues = queues;
    this.accounts = accounts;
    this.outbox = outbox;
    this.series = series;
    this.config = config;
    this.store = store;
    this.time = time;
    this.startedAt = time.instant();
  }

  @Override
  public void registerEndpoints() {

    methods.registerMethod(
        "admin.status",
        AdminMethodRegistrar.NoParams.class,
        _ -> methods.readAsync(this::readStoredStatus).thenCompose(this::buildStatus));
  }

  private StoredStatus readStoredStatus(Tables tables) {
    AdminViews.Backlog backlog = AdminViews.readBacklog(tables, time.instant());
    return store.clusterConnection().isPresent()
        ? new StoredStatus(
            backlog, tables.cluster().listNodes(), QueueSnapshot.readSharedQueues(tables))
        : new StoredStatus(backlog, null, Map.of());
  }

  /** Writes nothing, so it completes even if the transaction that it runs in fails to commit. */
  private CompletableFuture<Status> buildStatus(StoredStatus stored) {
    var status = new CompletableFuture<Status>();
    loop.post(transaction -> {
      transaction.onRollback(status::completeExceptionally);
      QueueSnapshot snapshot = QueueSnapshot.of(queues, stored.laneQueues());
      List<ProviderStatus> providers = queues.listFailingProviders();
      List<SendHealth> sends = outbox.listFailingSends(transaction);
      status.complete(
          new Status(
              transaction.now(),
              Version.get(),
              startedAt,
              snapshot.lanes(),
              snapshot.queued(),
              accounts.listStatuses().stream().map(StatusMethod::toChannelHealth).toList(),
              stored.backlog(),
              listProblems(transaction.now(), providers, sends),
              providers,
              queues.getSuspendedCount(),
              sends.stream().map(StatusMethod::toFailingSends).toList(),
              series.toChart(transaction.now()),
              stored.nodes()));
    });
    return status;
  }

  private static FailingSends toFailingSends(SendHealth health) {
    return new FailingSends(
        health.account().channel(),
        health.account().name(),
        health.since(),
        health.lastError(),
        health.waitingRowCount());
  }

  private static ChannelHealth toChannelHealth(AccountStatus status) {
    return new ChannelHealth(
        status.account().channel(),
        status.account().name(),
        status.state(),
        status.since(),
        status.lastAlive(),
        status.problem(),
        status.remediation());
  }

  private List<String> listProblems(
      Instant now, List<ProviderStatus> providers, List<SendHealth> sends) {
    Optional<String> storeFailure =
        loop.getLastFailure()
            .filter(failure -> failure.isRecent(now))
            .map(TransactionLoop.StoreFailure::message);
    List<String> problems = new ArrayList<>();
    storeFailure.ifPresent(problems::add);
    config.getReloadError().ifPresent(problems::add);
    for (ProviderStatus provider : providers) {
      problems.add(
          "Calls to %s have been failing for %s (%s): %s"
              .formatted(
                  provider.provider(),
                  TextFormats.formatDuration(provider.since(), now),
                  TextFormats.formatCount(provider.failureCount(), "call"),
                  provider.lastError()));
    }
    for (SendHealth health : sends) {
      problems.add(
          "Sends on %s have been failing for %s (%d unsent): %s"
              .formatted(
                  health.account(),
                  TextFormats.formatDuration(health.since(), now),
                  health.waitingRowCount(),
                  health.lastError()));
    }
    return problems;
  }
}
