package dev.laneway.plugin.spi;

import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.agent.ToolFactory;
import dev.laneway.plugin.agent.TranscriptionService;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.plugin.context.PluginContext;
import java.util.List;
import java.util.Locale;

/**
 * The entry point of a plugin, loaded with {@link java.util.ServiceLoader} or passed to {@code
 * Laneway.Builder}. The gateway calls each method once, at start-up, so they should be cheap and
 * start nothing.
 */
public interface Plugin {
  /**
   * Returns the name under {@code plugins.entries}: lower-case letters, digits and hyphens. The
   * default is derived from the class name, so {@code SecretFilterPlugin} is {@code secret-filter}.
   */
  default String getId() {
    String name = getClass().getName();
    return name.substring(name.lastIndexOf('.') + 1)
        .replaceFirst("^.*\\$(?=\\D)", "")
        .replaceFirst("(?<=.)Plugin$", "")
        .replaceAll("(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "-")
        .toLowerCase(Locale.ROOT);
  }

  default List<ChannelPlugin<?>> getChannels() {
    return List.of();
  }

  /** Returns the runtimes that an agent's {@code runtime.type} can select. */
  default List<AgentRuntimeFactory<?>> getAgentRuntimes() {
    return List.of();
  }

  /** Returns the tools that are offered to every agent, subject to its tool policy. */
  default List<ToolFactory<?>> getTools() {
    return List.of();
  }

  default List<ChatCommand> getCommands() {
    return List.of();
  }

  /** Returns the interceptors, which are applied in this order. */
  default List<MessageInterceptor> getInterceptors() {
    return List.of();
  }

  default List<EventListener> getListeners() {
    return List.of();
  }

  /** Returns the speech-to-text services that {@code tools.media} can select. */
  default List<TranscriptionService> getTranscriptionServices() {
    return List.of();
  }

  /** Returns the top-level configuration sections that this plugin owns, such as {@code models}. */
  default List<ConfigSection<?>> getConfigSections() {
    return List.of();
  }

  /**
   * Returns the names of the variables that {@link PluginContext#environment} contains; {@code *}
   * matches any text.
   */
  default List<String> getEnvironmentVariables() {
    return List.of();
  }
}
