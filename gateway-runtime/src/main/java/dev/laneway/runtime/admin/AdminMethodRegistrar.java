package dev.laneway.runtime.admin;

import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.Scope;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Registers admin methods, and provides their store reads and request errors. */
final class AdminMethodRegistrar {
  record NoParams() {}

  record NumberParams(Long number) {}

  private final Endpoints endpoints;
  private final Store store;

  AdminMethodRegistrar(Endpoints endpoints, Store store) {
    this.endpoints = endpoints;
    this.store = store;
  }

  <P> void registerMethod(
      String name, Class<P> paramsType, Function<P, CompletableFuture<?>> method) {
    endpoints.method(name, Scope.ADMIN, paramsType, (_, request) -> method.apply(request));
  }

  /**
   * Runs {@code query} on a read-only snapshot on a virtual thread, concurrently with the writer.
   */
  <T> CompletableFuture<T> readAsync(Function<Tables, T> query) {
    return CompletableFuture.supplyAsync(() -> store.read(query), Thread::startVirtualThread);
  }

  /**
   * Throw the result only outside a transaction: an exception inside one rolls back its whole
   * batch.
   */
  static MethodException createInvalidRequest(String message) {
    return new MethodException(MethodException.Code.INVALID_REQUEST, message);
  }

  /**
   * Returns {@code requested} up to {@code maxLimit}, or {@code defaultLimit} if it is absent or
   * below 1.
   */
  static int resolveLimit(int requested, int defaultLimit, int maxLimit) {
    return requested < 1 ? defaultLimit : Math.min(requested, maxLimit);
  }
}
