package dev.laneway.plugin.agent;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The resources that the runtimes of one plugin share, such as a connection pool. The gateway
 * closes them after the last of those runtimes. Thread-safe.
 */
public final class SharedResources implements AutoCloseable {
  private final Map<Class<?>, AutoCloseable> resources = new LinkedHashMap<>();

  /** Returns the resource of class {@code type}, which {@code factory} creates on first use. */
  public synchronized <T extends AutoCloseable> T getOrCreate(Class<T> type, Supplier<T> factory) {
    if (!resources.containsKey(type)) {
      resources.put(type, factory.get());
    }
    return type.cast(resources.get(type));
  }

  /** Closes every resource in reverse order of creation, even if one throws. */
  @Override
  public synchronized void close() {
    var failure = new IllegalStateException("failed to close a shared resource");
    for (AutoCloseable resource : List.copyOf(resources.values()).reversed()) {
      try {
        resource.close();
      } catch (Exception e) {
        failure.addSuppressed(e);
      }
    }
    resources.clear();
    if (failure.getSuppressed().length > 0) {
      throw failure;
    }
  }
}
