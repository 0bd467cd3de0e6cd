package dev.laneway.runtime.extension;

import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.guice.ComponentModule;
import dev.laneway.runtime.lifecycle.GatewayComponent;

/** Binds the plugins' commands and listeners. It requires {@link ActivePlugins}. */
public final class ExtensionModule extends ComponentModule {
  @Override
  protected void configure() {
    bindIntoSet(ChatCommandSource.class, PluginCommands.class);
    bindIntoSet(GatewayComponent.class, ListenerDispatcher.class);
  }
}
