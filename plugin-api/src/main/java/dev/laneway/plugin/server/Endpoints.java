package dev.laneway.plugin.server;

import dev.laneway.plugin.Registration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Registers handlers on the gateway's server. Handlers run on an event loop, so they return a
 * future and must not block.
 */
public interface Endpoints {
  /**
   * Registers an HTTP route. A {@code path} that ends in {@code /*} matches every subpath.
   *
   * @throws IllegalStateException if {@code method} and {@code path} are already registered
   */
  Registration route(String method, String path, Access access, Route route);

  /**
   * Registers a WebSocket method. The requests of one connection are handled in arrival order.
   *
   * @param params the record that request parameters are bound to. Unknown parameters are ignored;
   *     a component is required unless it is {@code Nullable}, primitive or a collection
   */
  <P> Registration method(String name, Scope scope, Class<P> params, Method<P> method);

  /** Calls {@code listener} for each client that completes the handshake. */
  Registration onConnect(Consumer<Client> listener);

  /** The access policy of a route. */
  enum Access {
    /** Unauthenticated, but the {@code Host} header must name the gateway. */
    PAGE,
    /** Unauthenticated, with any {@code Host} header. The route must verify a signature. */
    WEBHOOK,
    /** Requires a bearer credential with the read scope. */
    READER,
    /** Requires a bearer credential with the admin scope. */
    ADMIN
  }

  /** Handles an HTTP request. */
  @FunctionalInterface
  interface Route {
    CompletableFuture<WebResponse> handle(WebRequest request);
  }

  /**
   * Handles a WebSocket request. The future completes with a record, a map or a {@link Reply}, or
   * fails with {@link MethodException}.
   */
  @FunctionalInterface
  interface Method<P> {
    CompletableFuture<?> call(Client client, P params);
  }
}
