package dev.laneway.plugin.agent;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.context.PluginContext;
import java.nio.file.Path;

/**
 * What the runtime of one agent receives from the gateway.
 *
 * @param directory the agent's private directory, which the runtime must create before use
 * @param shared the resources that all runtimes with an equal {@code plugin} context share
 */
public record AgentRuntimeContext(
    String agentId,
    AgentSettings settings,
    Path directory,
    PluginContext plugin,
    SharedResources shared) {
  public AgentRuntimeContext {
    requireNonNull(agentId, "agentId must not be null");
    requireNonNull(settings, "settings must not be null");
    requireNonNull(directory, "directory must not be null");
    requireNonNull(plugin, "plugin must not be null");
    requireNonNull(shared, "shared must not be null");
  }

  /** Creates a context for tests, with default settings. */
  public AgentRuntimeContext(String agentId, Path directory, Time time) {
    this(
        agentId,
        AgentSettings.DEFAULT,
        directory,
        new PluginContext(directory, time),
        new SharedResources());
  }
}
