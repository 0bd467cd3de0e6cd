package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.util.Optional;

/**
 * An agent's {@code runtime} object.
 *
 * @param config an instance of the factory's configuration record
 */
public record RuntimeConfig<C extends Record>(
    LoadedPlugin plugin, AgentRuntimeFactory<C> factory, C config) {
  /** The type of an agent that has no {@code runtime}. */
  public static final String DEFAULT_TYPE = "embedded";

  /** Returns the runtime of type {@link #DEFAULT_TYPE}, if its plugin is installed. */
  public static Optional<RuntimeConfig<?>> findDefault(PluginRegistry registry) {
    return registry.getPlugins().stream()
        .<RuntimeConfig<?>>flatMap(plugin ->
            plugin.runtimes().stream()
                .filter(factory -> factory.getType().equals(DEFAULT_TYPE))
                .map(factory -> of(plugin, factory, new EmptyConfig())))
        .findFirst();
  }

  static <C extends Record> RuntimeConfig<C> of(
      LoadedPlugin plugin, AgentRuntimeFactory<C> factory, Object config) {
    return new RuntimeConfig<>(plugin, factory, factory.getConfigType().cast(config));
  }

  public String getType() {
    return factory.getType();
  }

  public AgentRuntime createRuntime(AgentRuntimeContext context) {
    return requireNonNull(factory.createRuntime(config, context), "createRuntime returned null");
  }
}
