package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.channel.ChannelState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

final class InMemoryChannelState implements ChannelState {
  final Map<String, String> rows = new ConcurrentHashMap<>();

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(rows.get(key));
  }

  @Override
  public Map<String, String> withPrefix(String prefix) {
    var matches = new HashMap<>(rows);
    matches.keySet().removeIf(key -> !key.startsWith(prefix));
    return matches;
  }

  @Override
  public CompletableFuture<Void> put(String key, String value) {
    rows.put(key, value);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<Void> remove(String key) {
    rows.remove(key);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<Optional<String>> take(String key) {
    return completedFuture(Optional.ofNullable(rows.remove(key)));
  }
}
