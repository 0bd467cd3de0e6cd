package dev.laneway.runtime.config;

import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.pipeline.api.settings.AgentBinding;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Validates the {@code bindings} section against the agents and the installed channels. */
final class BindingValidator {
  private BindingValidator() {}

  /** Throws a {@link ConfigException} that lists each invalid binding. */
  static void validateBindings(LoadedConfig loaded, PluginRegistry plugins) {
    AgentsConfig agents = loaded.config().agents();
    Set<String> agentIds = agents.resolveAgentsById().keySet();
    List<AgentBinding> bindings = loaded.config().bindings();
    var errors = new ArrayList<ConfigDiagnostic>();
    for (int index = 0; index < bindings.size(); index++) {
      AgentBinding binding = bindings.get(index);
      ChannelPlugin<?> plugin = plugins.getChannels().get(binding.match().channel());
      if (plugin != null
          && plugin.usesServerAuthentication()
          && !binding.agentId().equals(agents.getDefaultAgentId())) {
        errors.add(
            loaded.createDiagnostic(
                "bindings[" + index + "].match.channel",
                "web chat does not support bindings: it uses the default agent, or the agent in the"
                    + " session key"));
      }
      if (!agentIds.contains(binding.agentId())) {
        errors.add(
            loaded.createDiagnostic(
                "bindings[" + index + "].agentId",
                "expected one of %s, not \"%s\""
                    .formatted(String.join(", ", agentIds), binding.agentId())));
      }
    }
    if (!errors.isEmpty()) {
      throw new ConfigException(errors);
    }
  }
}
