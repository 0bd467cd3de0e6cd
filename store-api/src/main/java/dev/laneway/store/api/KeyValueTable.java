package dev.laneway.store.api;

import java.util.Map;
import java.util.Optional;

/** Small string values, such as channel cursors, keyed by scope and key. */
public interface KeyValueTable {
  Optional<String> get(String scope, String key);

  /** {@linkplain Tables Prefetches} {@link #get}. */
  default void prefetch(String scope, String key) {}

  /** Returns the scope's values whose key has the prefix, in order of key. */
  Map<String, String> listWithPrefix(String scope, String prefix);

  /** {@linkplain Tables Prefetches} {@link #listWithPrefix}. */
  default void prefetchWithPrefix(String scope, String prefix) {}

  void put(String scope, String key, String value);

  void remove(String scope, String key);
}
