package dev.laneway.runtime.agent;

import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.runtime.extension.ActivePlugins;
import java.util.List;
import java.util.Map;

/** The agents of one configuration version, and the runtimes and tools that they use. */
public final class AgentSet implements AutoCloseable {
  private final Map<String, AgentDefinition> definitions;
  private final List<PluginTools> pluginTools;
  private final ActivePlugins plugins;
  private final ResourceScope resources;

  AgentSet(
      Map<String, AgentDefinition> definitions,
      List<PluginTools> pluginTools,
      ActivePlugins plugins,
      ResourceScope resources) {
    this.plugins = plugins;
    this.definitions = definitions;
    this.pluginTools = pluginTools;
    this.resources = resources;
  }

  /** Returns the agents by id. */
  public Map<String, AgentDefinition> getDefinitions() {
    return definitions;
  }

  public List<PluginTools> getPluginTools() {
    return pluginTools;
  }

  public ActivePlugins getPlugins() {
    return plugins;
  }

  ResourceScope getResources() {
    return resources;
  }

  /** Starts the tools that are not started yet. */
  public void start() {
    pluginTools.forEach(tools -> tools.source().start());
  }

  /** Closes the resources that none of {@code retainedSets} shares with this set. */
  public void closeUnshared(List<AgentSet> retainedSets) {
    resources.closeUnshared(retainedSets.stream().map(AgentSet::getResources).toList());
  }

  @Override
  public void close() {
    closeUnshared(List.of());
  }
}
