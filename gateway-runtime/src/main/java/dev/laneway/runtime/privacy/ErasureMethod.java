package dev.laneway.runtime.privacy;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.SenderMention;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves {@code users.erase}, one request at a time. */
final class ErasureMethod implements GatewayComponent {
  record Params(String sender) {}

  private final Endpoints endpoints;
  private final GatewayErasureHost host;
  private final Store store;
  private final Installation installation;
  private final Time time;
  private final ExecutorService executor =
      Executors.newSingleThreadExecutor(Thread.ofVirtual().name("erasure").factory());

  ErasureMethod(
      Endpoints endpoints,
      GatewayErasureHost host,
      Store store,
      Installation installation,
      Time time) {
    this.endpoints = endpoints;
    this.host = host;
    this.store = store;
    this.installation = installation;
    this.time = time;
  }

  @Override
  public void registerEndpoints() {
    endpoints.method(
        "users.erase",
        Scope.ADMIN,
        Params.class,
        (_, params) -> CompletableFuture.supplyAsync(() -> eraseSender(params.sender()), executor));
  }

  private SenderEraser.Result eraseSender(String senderId) {
    try {
      return new SenderEraser(host, store, installation, time, new SenderMention(senderId))
          .eraseSender();
    } catch (IllegalArgumentException | OperatorException e) {
      throw new MethodException(
          MethodException.Code.INVALID_REQUEST, String.valueOf(e.getMessage()));
    } catch (StoreException e) {
      throw new MethodException(
          MethodException.Code.UNAVAILABLE,
          "The erasure is incomplete, so repeat it: " + e.getMessage());
    } catch (InterruptedException _) {
      throw new MethodException(
          MethodException.Code.UNAVAILABLE,
          "The erasure is incomplete, because the gateway is stopping. Repeat it.");
    }
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
