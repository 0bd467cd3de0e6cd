package dev.laneway.external;

import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.plugin.text.EnumNames;
import java.util.List;
import java.util.stream.Stream;

/** Provides the runtimes {@code codex}, {@code pi} and {@code acp}. */
public final class ExternalPlugin implements Plugin {
  @Override
  public List<AgentRuntimeFactory<?>> getAgentRuntimes() {
    return Stream.of(ExternalAgentConfig.Type.values())
        .<AgentRuntimeFactory<?>>map(type ->
            AgentRuntimeFactory.of(
                EnumNames.format(type), ExternalAgentConfig.class, ExternalPlugin::createRuntime))
        .toList();
  }

  private static AgentRuntime createRuntime(
      ExternalAgentConfig config, AgentRuntimeContext context) {
    return ExternalRuntimeFactory.createRuntime(
        config, context.directory(), context.plugin().network(), context.plugin().time());
  }
}
