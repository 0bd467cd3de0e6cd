package dev.laneway.runtime.privacy;

import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Binds {@code users.erase}. */
public final class PrivacyModule extends ComponentModule {
  @Override
  protected void configure() {
    bindComponents(GatewayErasureHost.class);
    bindIntoSet(GatewayComponent.class, ErasureMethod.class);
  }
}
