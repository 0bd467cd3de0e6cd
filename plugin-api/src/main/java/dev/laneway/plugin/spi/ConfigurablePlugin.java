package dev.laneway.plugin.spi;

import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.context.PluginContext;

/**
 * A plugin whose tools, commands, interceptors or listeners depend on its configuration.
 *
 * @param <C> the record that {@code plugins.entries.<id>.config} is bound to; see {@link Setting}
 */
public interface ConfigurablePlugin<C extends Record> extends Plugin {
  Class<C> getConfigType();

  /**
   * Returns the tools, commands, interceptors and listeners to use in addition to this plugin's
   * own. It must start nothing, because {@code laneway config validate} also calls it. If the
   * result is {@link AutoCloseable}, it is closed when the gateway stops.
   *
   * @throws IllegalArgumentException with a message for the operator, to reject the configuration
   */
  Plugin createExtensions(C config, PluginContext context);
}
