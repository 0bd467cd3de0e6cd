package dev.laneway.runtime;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Serves {@code /healthz} and {@code /readyz}. They are unauthenticated, so responses contain only
 * a status.
 */
final class HealthEndpoints implements GatewayComponent {
  private static final long TIMEOUT_SECONDS = 5;

  private final Endpoints endpoints;
  private final TransactionLoop loop;
  private volatile boolean stopping;
  private Optional<TransactionLoop.StoreFailure> recoveredFailure = Optional.empty();
  private CompletableFuture<WebResponse> currentCheck =
      completedFuture(WebResponse.text(503, "starting\n"));

  HealthEndpoints(Endpoints endpoints, TransactionLoop loop) {
    this.endpoints = endpoints;
    this.loop = loop;
  }

  @Override
  public void registerEndpoints() {
    // Probes may use any address, so the Host header is not validated.
    var unauthenticated = Endpoints.Access.WEBHOOK;
    endpoints.route(
        "GET", "/healthz", unauthenticated, _ -> completedFuture(WebResponse.text(200, "ok\n")));
    endpoints.route("GET", "/readyz", unauthenticated, _ -> checkReadiness());
  }

  /**
   * Concurrent callers share one check, so that unauthenticated clients cannot queue unbounded
   * work.
   */
  private synchronized CompletableFuture<WebResponse> checkReadiness() {
    if (stopping) {
      return completedFuture(WebResponse.text(503, "stopping\n"));
    }
    if (currentCheck.isDone()) {
      currentCheck =
          loop.run(this::probeStore)
              .handle((_, failure) ->
                  failure == null
                      ? WebResponse.text(200, "ready\n")
                      : WebResponse.text(503, "the database is unavailable\n"));
    }
    return currentCheck
        .copy()
        .completeOnTimeout(
            WebResponse.text(503, "the pipeline is stalled\n"), TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  /** Reads succeed on a full disk, so after a failure only a write proves recovery. */
  private void probeStore(Transaction transaction) {
    Optional<TransactionLoop.StoreFailure> failure = loop.getLastFailure();
    if (failure.equals(recoveredFailure)) {
      transaction.tables().keyValues().get("server", "probe");
    } else {
      transaction.tables().keyValues().put("server", "probe", transaction.now().toString());
      transaction.afterCommit(() -> recoveredFailure = failure);
    }
  }

  @Override
  public void close() {
    stopping = true;
  }
}
