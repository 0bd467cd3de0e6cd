package dev.laneway.testkit;

import dev.laneway.plugin.channel.ChannelState;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** An in-memory {@link ChannelState}. */
public final class MemoryState implements ChannelState {
  private final Map<String, String> values = new ConcurrentHashMap<>();

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  @Override
  public Map<String, String> withPrefix(String prefix) {
    Map<String, String> matches = new TreeMap<>(values);
    matches.keySet().removeIf(key -> !key.startsWith(prefix));
    return matches;
  }

  @Override
  public CompletableFuture<Void> put(String key, String value) {
    values.put(key, value);
    return CompletableFuture.allOf();
  }

  @Override
  public CompletableFuture<Void> remove(String key) {
    values.remove(key);
    return CompletableFuture.allOf();
  }

  @Override
  public CompletableFuture<Optional<String>> take(String key) {
    return CompletableFuture.completedFuture(Optional.ofNullable(values.remove(key)));
  }
}
