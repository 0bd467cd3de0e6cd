package dev.laneway.embedded;

import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.AgentRuntimeContext;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.plugin.agent.AgentSettings;
import dev.laneway.plugin.agent.TranscriptionService;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.spi.Plugin;
import java.util.List;

/**
 * Provides the embedded runtime, the {@code models} section, and transcription by its providers.
 */
public final class EmbeddedPlugin implements Plugin {
  public static final ConfigSection<ModelsConfig> MODELS =
      new ConfigSection<>("models", "Model servers.", ModelsConfig.class);

  @Override
  public List<AgentRuntimeFactory<?>> getAgentRuntimes() {
    return List.of(
        AgentRuntimeFactory.of(
            "embedded", EmptyConfig.class, (_, context) -> createRuntime(context)));
  }

  @Override
  public List<TranscriptionService> getTranscriptionServices() {
    return List.of(new ProviderTranscriptionService());
  }

  @Override
  public List<ConfigSection<?>> getConfigSections() {
    return List.of(MODELS);
  }

  /** Each provider has its own variables for its API key and URL. */
  @Override
  public List<String> getEnvironmentVariables() {
    return List.of("*");
  }

  private static AgentRuntime createRuntime(AgentRuntimeContext context) {
    PluginContext plugin = context.plugin();
    AgentSettings settings = context.settings();
    return context
        .shared()
        .getOrCreate(
            EmbeddedRuntimeFactory.class,
            () ->
                new EmbeddedRuntimeFactory(
                    plugin.getSection(MODELS),
                    plugin.environment(),
                    plugin.network(),
                    plugin.time()))
        .createRuntime(
            new EmbeddedSettings(
                settings.models(),
                settings.systemPrompt(),
                settings.systemPromptFile(),
                settings.reasoningEffort(),
                settings.instructionFiles()));
  }
}
