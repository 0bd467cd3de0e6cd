package dev.laneway.embedded;

import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.loop.AttachmentMemoryLimiter;
import dev.laneway.embedded.provider.ProviderRegistry;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.network.NetworkSettings;
import java.util.Map;

/** Creates the runtimes of a gateway's embedded agents, which share providers and connections. */
public final class EmbeddedRuntimeFactory implements AutoCloseable {
  private final ProviderRegistry providers;
  private final AttachmentMemoryLimiter attachmentMemory =
      AttachmentMemoryLimiter.fromMaxHeapSize();
  private final Time time;

  /**
   * Creates the factory without initializing an HTTP client or opening a connection.
   *
   * @param environment the environment variables that hold the API keys of built-in providers
   */
  public EmbeddedRuntimeFactory(
      ModelsConfig models, Map<String, String> environment, NetworkSettings network, Time time) {
    this.providers = new ProviderRegistry(models, environment, network, time);
    this.time = time;
  }

  public EmbeddedRuntimeFactory(ModelsConfig models, Map<String, String> environment, Time time) {
    this(models, environment, NetworkSettings.DEFAULT, time);
  }

  /**
   * Creates the runtime of one agent.
   *
   * @throws IllegalArgumentException with a message for the operator, if a provider is unknown, an
   *     API key is missing or {@code systemPromptFile} is unreadable
   */
  public AgentRuntime createRuntime(EmbeddedSettings settings) {
    return new EmbeddedRuntime(settings, providers, attachmentMemory, time);
  }

  @Override
  public void close() {
    providers.close();
  }
}
