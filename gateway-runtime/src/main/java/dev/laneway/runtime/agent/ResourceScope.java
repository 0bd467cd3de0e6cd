package dev.laneway.runtime.agent;

import dev.laneway.runtime.lifecycle.Closeables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The resources of one configuration version. It reuses each resource of the previous scope whose
 * settings are equal, so a reload restarts only the processes that it affects.
 */
final class ResourceScope {
  private final Map<Object, AutoCloseable> inheritedResources;
  private final Map<Object, AutoCloseable> resources = new LinkedHashMap<>();

  ResourceScope() {
    inheritedResources = Map.of();
  }

  ResourceScope(ResourceScope previous) {
    inheritedResources = Map.copyOf(previous.resources);
  }

  <T extends AutoCloseable> T getOrCreate(
      Class<T> type, List<Object> settings, Supplier<T> factory) {
    return type.cast(
        resources.computeIfAbsent(
            List.of(type, settings),
            key ->
                inheritedResources.containsKey(key) ? inheritedResources.get(key) : factory.get()));
  }

  /** Closes the resources that none of {@code retainedScopes} contains. */
  void closeUnshared(List<ResourceScope> retainedScopes) {
    Closeables.closeInReverse(
        resources.values().stream()
            .filter(resource ->
                retainedScopes.stream().noneMatch(scope -> scope.resources.containsValue(resource)))
            .toList());
  }
}
