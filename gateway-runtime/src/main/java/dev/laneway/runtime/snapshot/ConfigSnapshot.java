package dev.laneway.runtime.snapshot;

import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.runtime.agent.AgentSet;
import dev.laneway.runtime.config.Config;
import dev.laneway.runtime.config.LoadedConfig;

/** One valid configuration and everything derived from it. A reload replaces it as a unit. */
public record ConfigSnapshot(
    LoadedConfig loaded,
    AgentSet agents,
    PipelineSettings pipelineSettings,
    BackgroundSettings backgroundSettings) {
  public static ConfigSnapshot of(LoadedConfig loaded, AgentSet agents) {
    Config config = loaded.config();
    var pipelineSettings =
        new PipelineSettings(
            config.messages(),
            config.session(),
            config.commands(),
            config.limits(),
            config.toQueueOptions(),
            agents.getDefinitions(),
            config.agents().getDefaultAgentId(),
            config.bindings(),
            config.getUserTimeZone(),
            agents.getPlugins().getInterceptors());
    return new ConfigSnapshot(loaded, agents, pipelineSettings, config.toBackgroundSettings());
  }

  public Config config() {
    return loaded.config();
  }
}
