package dev.laneway.runtime;

import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.runtime.agent.AgentFactory;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.extension.ActivePlugins;
import dev.laneway.runtime.snapshot.ConfigSnapshot;
import dev.laneway.runtime.snapshot.LiveConfig;
import java.util.function.Supplier;

/**
 * Binds the configuration snapshot, the settings that other modules read from it, and the reloader.
 */
final class ConfigModule extends ComponentModule {
  private final LoadedConfig initialConfig;
  private final ConfigFileWatcher watcher;

  ConfigModule(LoadedConfig initialConfig, ConfigFileWatcher watcher) {
    this.initialConfig = initialConfig;
    this.watcher = watcher;
  }

  @Override
  protected void configure() {
    bind(ConfigFileWatcher.class).toInstance(watcher);
    bindComponents(SnapshotPublisher.class, ConfigReloader.class);
  }

  @Provides
  @Singleton
  LiveConfig provideLiveConfig(AgentFactory agentFactory) {
    return new LiveConfig(
        ConfigSnapshot.of(initialConfig, agentFactory.createAgents(initialConfig)));
  }

  @Provides
  @Singleton
  static Supplier<PipelineSettings> providePipelineSettings(LiveConfig config) {
    return () -> config.getSnapshot().pipelineSettings();
  }

  @Provides
  @Singleton
  static Supplier<BackgroundSettings> provideBackgroundSettings(LiveConfig config) {
    return () -> config.getSnapshot().backgroundSettings();
  }

  @Provides
  @Singleton
  static ActivePlugins provideActivePlugins(LiveConfig config) {
    return config.getSnapshot().agents().getPlugins();
  }
}
