package dev.laneway.runtime.agent;

import dev.laneway.pipeline.api.settings.AgentDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The agent sets that a reload has replaced and that active runs may still use. Thread-safe. */
public final class RetiredAgents {
  private final List<AgentSet> retiredSets = new ArrayList<>();

  public synchronized void add(AgentSet agents) {
    retiredSets.add(agents);
  }

  public synchronized boolean isEmpty() {
    return retiredSets.isEmpty();
  }

  /**
   * Closes each retired set that contains none of {@code activeAgents}, except for the resources
   * that {@code current} or another retired set shares.
   */
  public synchronized void closeUnused(List<AgentDefinition> activeAgents, AgentSet current) {
    // Equal definitions can occur in several sets, so membership is by identity.
    Set<AgentDefinition> inUse = Collections.newSetFromMap(new IdentityHashMap<>());
    inUse.addAll(activeAgents);
    for (AgentSet retired : List.copyOf(retiredSets)) {
      if (retired.getDefinitions().values().stream().noneMatch(inUse::contains)) {
        retiredSets.remove(retired);
        retired.closeUnshared(Stream.concat(retiredSets.stream(), Stream.of(current)).toList());
      }
    }
  }
}
