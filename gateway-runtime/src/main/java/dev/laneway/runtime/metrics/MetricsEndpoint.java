package dev.laneway.runtime.metrics;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.SendHealth;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.queue.LaneStatus;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.Store;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** Serves {@code /metrics} in the Prometheus text format to authenticated readers. */
final class MetricsEndpoint implements GatewayComponent {
  private static final Map<String, String> HEADERS =
      Map.of("content-type", "text/plain; version=0.0.4; charset=utf-8");

  /** The state that only the writer thread can read. */
  private record Sample(
      List<LaneStatus> lanes,
      List<ProviderStatus> failingProviders,
      int suspendedCount,
      List<SendHealth> failingSends) {}

  private final Endpoints endpoints;
  private final PrometheusMeterRegistry registry;
  private final StatusGauges gauges;
  private final TransactionLoop loop;
  private final QueueInspector queues;
  private final AccountManager accounts;
  private final OutboxControl outbox;
  private final Store store;

  MetricsEndpoint(
      Endpoints endpoints,
      PrometheusMeterRegistry registry,
      StatusGauges gauges,
      TransactionLoop loop,
      QueueInspector queues,
      AccountManager accounts,
      OutboxControl outbox,
      Store store) {
    this.endpoints = endpoints;
    this.registry = registry;
    this.gauges = gauges;
    this.loop = loop;
    this.queues = queues;
    this.accounts = accounts;
    this.outbox = outbox;
    this.store = store;
  }

  @Override
  public void registerEndpoints() {
    endpoints.route(
        "GET",
        "/metrics",
        Endpoints.Access.READER,
        _ ->
            loop.call(transaction ->
                    new Sample(
                        queues.listLanes(),
                        queues.listFailingProviders(),
                        queues.getSuspendedCount(),
                        outbox.listFailingSends(transaction)))
                .thenApplyAsync(this::renderMetrics, Thread::startVirtualThread));
  }

  /** Synchronized so that a scrape never observes another scrape's partial gauge update. */
  private synchronized WebResponse renderMetrics(Sample sample) {
    gauges.updateLanes(sample.lanes());
    gauges.updateSends(sample.failingSends());
    gauges.updateProviders(sample.failingProviders(), sample.suspendedCount());
    gauges.updateAccounts(accounts.listStatuses());
    gauges.updateOutbox(store.read(tables -> tables.outbox().countOpen()));
    return new WebResponse(200, HEADERS, registry.scrape().getBytes(StandardCharsets.UTF_8));
  }
}
