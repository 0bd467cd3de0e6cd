package dev.laneway.server;

import static dev.laneway.server.EventLoopChecks.checkInEventLoop;
import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.server.auth.Principal;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes the connections and cancels the work of credentials that were revoked on any node. */
final class RevocationMonitor {
  private static final Logger log = LoggerFactory.getLogger(RevocationMonitor.class);
  private static final long POLL_INTERVAL_MILLIS = 1000;

  private final ConnectionRegistry connections;
  private final ChannelState store;
  private final EventLoop eventLoop;
  private final Function<String, CompletableFuture<?>> cancelGuestWork;
  private CompletableFuture<?> pendingCheck = CompletableFuture.allOf();

  RevocationMonitor(
      ConnectionRegistry connections,
      ChannelState store,
      EventLoop eventLoop,
      Function<String, CompletableFuture<?>> cancelGuestWork) {
    this.connections = connections;
    this.store = store;
    this.eventLoop = eventLoop;
    this.cancelGuestWork = cancelGuestWork;
  }

  /**
   * Closes the connections of {@code principal} before cancelling its work, so no message can
   * arrive after the cancellation.
   */
  CompletableFuture<Void> enforceRevocation(Principal principal) {
    return CompletableFuture.runAsync(
            () -> connections.revokeCredential(requireNonNull(principal.storeKey())), eventLoop)
        .thenCompose(_ ->
            principal.isGuest()
                ? CompletableFuture.allOf(cancelGuestWork.apply(requireNonNull(principal.id())))
                : CompletableFuture.allOf());
  }

  /** Periodically verifies that the credentials of connected clients are still in the store. */
  void startPolling() {
    eventLoop.scheduleWithFixedDelay(
        this::checkConnectedClients,
        POLL_INTERVAL_MILLIS,
        POLL_INTERVAL_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  private void checkConnectedClients() {
    checkInEventLoop(eventLoop);
    List<Principal> principals =
        connections.getClients().stream()
            .map(ClientConnection::getPrincipal)
            .filter(principal -> principal.storeKey() != null)
            .distinct()
            .toList();
    if (principals.isEmpty() || !pendingCheck.isDone()) {
      return;
    }
    pendingCheck =
        ServerContext.callOffEventLoop(() -> findRevoked(principals))
            .thenAccept(revoked -> revoked.forEach(this::enforceRevocation))
            .whenComplete((_, failure) -> {
              if (failure != null) {
                log.debug("Could not check the clients' credentials: {}", failure.getMessage());
              }
            });
  }

  /** Returns the revoked subset of {@code principals}, with one store read per key prefix. */
  private List<Principal> findRevoked(List<Principal> principals) {
    Map<String, Map<String, String>> entriesByPrefix = new HashMap<>();
    return principals.stream()
        .filter(principal -> {
          String key = requireNonNull(principal.storeKey());
          String keyPrefix = key.substring(0, key.indexOf(':') + 1);
          return !entriesByPrefix.computeIfAbsent(keyPrefix, store::withPrefix).containsKey(key);
        })
        .toList();
  }
}
