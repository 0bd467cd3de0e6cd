package dev.laneway.runtime;

import dev.laneway.background.BackgroundModule;
import dev.laneway.pipeline.api.guice.ClusterModule;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.pipeline.api.guice.PipelineModule;
import dev.laneway.pipeline.api.guice.SingleNodeModule;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.admin.AdminModule;
import dev.laneway.runtime.agent.AgentModule;
import dev.laneway.runtime.alerts.AlertModule;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.extension.ExtensionModule;
import dev.laneway.runtime.http.HttpModule;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.livecheck.LiveCheckModule;
import dev.laneway.runtime.media.MediaModule;
import dev.laneway.runtime.metrics.MetricsModule;
import dev.laneway.runtime.privacy.PrivacyModule;
import dev.laneway.runtime.tracing.TracingModule;

/** The complete object graph of one gateway. Every binding is explicit. */
final class GatewayModule extends ComponentModule {
  private final Installation installation;
  private final LoadedConfig initialConfig;
  private final ConfigFileWatcher watcher;
  private final Time time;
  private final LoggingConfigurer logging;

  GatewayModule(
      Installation installation,
      LoadedConfig initialConfig,
      ConfigFileWatcher watcher,
      Time time,
      LoggingConfigurer logging) {
    this.installation = installation;
    this.initialConfig = initialConfig;
    this.watcher = watcher;
    this.time = time;
    this.logging = logging;
  }

  @Override
  protected void configure() {
    binder().requireExplicitBindings();
    binder().disableCircularProxies();
    bind(Installation.class).toInstance(installation);
    bind(Time.class).toInstance(time);
    bind(LoggingConfigurer.class).toInstance(logging);

    install(new ConfigModule(initialConfig, watcher));
    install(new AgentModule());
    install(new StoreModule());
    install(new PipelineModule());
    if (initialConfig.config().diagnostics().otel().isEnabled()) {
      install(new TracingModule());
    }
    install(
        initialConfig.config().storage().url() == null
            ? new SingleNodeModule()
            : new ClusterModule());
    install(new MediaModule());
    install(new ExtensionModule());
    install(new BackgroundModule());
    install(new ServerModule());
    install(new AdminModule());
    install(new LiveCheckModule());
    install(new MetricsModule());
    install(new HttpModule());
    install(new AlertModule());
    install(new PrivacyModule());

    bindComponents(Gateway.class, ChannelManager.class);
    bindIntoSet(GatewayComponent.class, HealthEndpoints.class, WarmUp.class);
  }
}
