package dev.laneway.server;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.Scope;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The registered HTTP routes, RPC methods and connect listeners. */
final class EndpointRegistry implements Endpoints {
  record RouteEntry(Access access, Route route) {}

  record MethodEntry<P>(Scope scope, Class<P> params, Method<P> method) {}

  private final Map<String, RouteEntry> routes = new ConcurrentHashMap<>();
  private final Map<String, MethodEntry<?>> methods = new ConcurrentHashMap<>();
  private final List<Consumer<Client>> connectListeners = new CopyOnWriteArrayList<>();

  @Override
  public Registration route(String method, String path, Access access, Route route) {
    return registerUnique(
        routes, method.toUpperCase(Locale.ROOT) + " " + path, new RouteEntry(access, route));
  }

  @Override
  public <P> Registration method(String name, Scope scope, Class<P> params, Method<P> method) {
    return registerUnique(methods, name, new MethodEntry<>(scope, params, method));
  }

  @Override
  public Registration onConnect(Consumer<Client> listener) {
    connectListeners.add(listener);
    return () -> connectListeners.remove(listener);
  }

  /**
   * Returns the exact route for {@code path}, otherwise the longest matching wildcard route,
   * otherwise null.
   */
  @Nullable RouteEntry findRoute(String method, String path) {
    RouteEntry entry = routes.get(method + " " + path);
    for (int slashIndex = path.lastIndexOf('/');
        entry == null && slashIndex >= 0;
        slashIndex = path.lastIndexOf('/', slashIndex - 1)) {
      entry = routes.get(method + " " + path.substring(0, slashIndex) + "/*");
    }
    return entry;
  }

  @Nullable MethodEntry<?> findMethod(String name) {
    return methods.get(name);
  }

  List<String> listAllowedMethods(Client client) {
    return methods.entrySet().stream()
        .filter(method -> client.has(method.getValue().scope()))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  void notifyConnected(Client client) {
    connectListeners.forEach(listener -> listener.accept(client));
  }

  private static <T> Registration registerUnique(Map<String, T> entries, String key, T entry) {
    if (entries.putIfAbsent(key, entry) != null) {
      throw new IllegalStateException(key + " is already registered");
    }
    return () -> entries.remove(key, entry);
  }
}
