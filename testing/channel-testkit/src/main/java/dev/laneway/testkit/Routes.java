package dev.laneway.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** An in-memory route registry that invokes handlers without a server. */
public final class Routes implements Endpoints {
  private final Map<String, Route> routes = new ConcurrentHashMap<>();

  @Override
  public Registration route(String method, String path, Access access, Route route) {
    String key = method + " " + path;
    if (routes.putIfAbsent(key, route) != null) {
      throw new IllegalStateException(key + " is already registered");
    }
    return () -> routes.remove(key, route);
  }

  @Override
  public <P> Registration method(String name, Scope scope, Class<P> params, Method<P> method) {
    throw new UnsupportedOperationException("WebSocket methods need a real server");
  }

  @Override
  public Registration onConnect(Consumer<Client> listener) {
    throw new UnsupportedOperationException("WebSocket clients need a real server");
  }

  /**
   * Invokes the route that matches {@code method} and the request path exactly, or responds with
   * 404.
   */
  public CompletableFuture<WebResponse> call(String method, WebRequest request) {
    Route route = routes.get(method + " " + request.path());
    return route == null ? completedFuture(WebResponse.text(404, "")) : route.handle(request);
  }

  /** Sends a POST request and returns the response status. */
  public CompletableFuture<Integer> post(String path, Map<String, String> headers, byte[] body) {
    return call("POST", new WebRequest(path, Map.of(), headers, body))
        .thenApply(WebResponse::status);
  }

  /** Returns the registered routes, such as {@code POST /hook}. */
  public Set<String> served() {
    return Set.copyOf(routes.keySet());
  }
}
