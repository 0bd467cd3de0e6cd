package dev.laneway.runtime.metrics;

import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.laneway.pipeline.api.PipelineListener;
import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;

/** Binds the meter registry, the meters and {@code /metrics}. */
public final class MetricsModule extends ComponentModule {
  @Override
  protected void configure() {
    bind(MeterRegistry.class).to(PrometheusMeterRegistry.class);
    bindComponents(StatusGauges.class);
    bindIntoSet(RunObserver.Factory.class, RunMetrics.class);
    bindIntoSet(PipelineListener.class, PipelineMetrics.class);
    bindIntoSet(GatewayComponent.class, MetricsEndpoint.class);
  }

  @Provides
  @Singleton
  static PrometheusMeterRegistry provideRegistry() {
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(registry);
    new UptimeMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
    return registry;
  }
}
