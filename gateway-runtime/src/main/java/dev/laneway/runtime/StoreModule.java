package dev.laneway.runtime;

import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.api.Store;

/**
 * Opens the store. It depends on {@link LiveConfig}, so an invalid configuration creates no files.
 */
final class StoreModule extends ComponentModule {
  @Override
  protected void configure() {
    bindIntoSet(GatewayComponent.class, FormatMonitor.class);
  }

  @Provides
  @Singleton
  static Store provideStore(Installation installation, LiveConfig config) {
    installation.getStateDirectory().create();
    return new StoreFactory(installation).openStore(config.get().storage());
  }
}
