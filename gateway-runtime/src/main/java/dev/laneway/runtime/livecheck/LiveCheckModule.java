package dev.laneway.runtime.livecheck;

import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Binds the admin methods of the live check. */
public final class LiveCheckModule extends ComponentModule {
  @Override
  protected void configure() {
    bindIntoSet(GatewayComponent.class, LiveCheckMethods.class);
  }
}
