package dev.laneway.runtime.alerts;

import dev.laneway.pipeline.api.RunObserver;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Binds the alerts to owners. */
public final class AlertModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponents(IncidentReporter.class, OwnerDirectory.class, StorageMonitor.class);
    bindIntoSet(GatewayComponent.class, AlertService.class);
    bindIntoSet(RunObserver.Factory.class, HealthProbe.class);
  }
}
