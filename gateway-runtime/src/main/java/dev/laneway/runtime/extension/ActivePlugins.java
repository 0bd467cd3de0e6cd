package dev.laneway.runtime.extension;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigException;
import dev.laneway.pipeline.api.settings.InterceptorChain;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.plugin.spi.ChatCommand;
import dev.laneway.plugin.spi.ConfigurablePlugin;
import dev.laneway.plugin.spi.MessageInterceptor;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.runtime.config.LoadedConfig;
import dev.laneway.runtime.config.PluginsConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.lifecycle.Closeables;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginExtensions;
import dev.laneway.runtime.plugin.PluginInvoker;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * The enabled plugins that have tools, commands, interceptors or listeners, in load order. A reload
 * does not change them.
 */
public final class ActivePlugins implements AutoCloseable {
  /** The minimum timeout of a plugin's set-up methods, which also load its classes. */
  private static final Duration SETUP_TIMEOUT = Duration.ofSeconds(10);

  private final List<ActivePlugin> plugins;
  private final InterceptorChain interceptors;

  private ActivePlugins(List<ActivePlugin> plugins, InterceptorChain interceptors) {
    this.plugins = plugins;
    this.interceptors = interceptors;
  }

  /**
   * Configures the plugins of {@code installation}.
   *
   * @throws ConfigException if a plugin fails or was rejected, because running without its
   *     interceptors could disclose text
   */
  public static ActivePlugins configurePlugins(
      Installation installation, LoadedConfig loaded, Time time) {
    for (PluginRegistry.RejectedJar jar : installation.getPlugins().getRejectedJars()) {
      if (jar.mayProvideInterceptors()) {
        throw loaded.createException(
            "plugins",
            jar.formatError()
                + ". The gateway does not start without it, because it may provide interceptors."
                + " Replace the jar, or remove it.");
      }
    }
    var plugins = new ArrayList<ActivePlugin>();
    var stages = new ArrayList<PluginInterceptorChain.Stage>();
    var commandNames = new HashSet<String>();
    for (LoadedPlugin plugin : installation.getPlugins().getPlugins()) {
      PluginsConfig.PluginEntry entry = loaded.config().plugins().getEntry(plugin.id());
      if (!entry.settings().enabled()
          || (plugin.extensions().isEmpty() && !(plugin.plugin() instanceof ConfigurablePlugin))) {
        continue;
      }
      try {
        ActivePlugin active =
            configurePlugin(
                plugin,
                entry,
                () ->
                    PluginContextFactory.createContext(
                        plugin, loaded, installation.getStateDirectory(), time));
        plugins.add(active);
        for (MessageInterceptor interceptor : active.extensions().interceptors()) {
          stages.add(
              invokeSetup(
                  plugin,
                  active.invoker(),
                  () -> PluginInterceptorChain.Stage.of(active, interceptor)));
        }
        for (ChatCommand command : active.extensions().commands()) {
          if (!commandNames.add(command.info().name())) {
            throw new IllegalArgumentException(
                "another plugin already has the command /" + command.info().name());
          }
        }
      } catch (IllegalArgumentException e) {
        Closeables.closeInReverse(plugins);
        throw loaded.createException(
            "plugins.entries." + plugin.id(), String.valueOf(e.getMessage()));
      }
    }
    return new ActivePlugins(
        List.copyOf(plugins),
        stages.isEmpty()
            ? InterceptorChain.EMPTY
            : new PluginInterceptorChain(List.copyOf(stages)));
  }

  private static ActivePlugin configurePlugin(
      LoadedPlugin plugin, PluginsConfig.PluginEntry entry, Supplier<PluginContext> context) {
    var invoker = new PluginInvoker(plugin.id(), plugin.plugin().getClass().getClassLoader());
    if (!(plugin.plugin() instanceof ConfigurablePlugin<?> configurable)) {
      return new ActivePlugin(
          plugin, entry, plugin.extensions(), invoker, List.of(plugin.plugin()));
    }
    return invokeSetup(
        plugin,
        invoker,
        () -> {
          Plugin configured = createExtensions(configurable, entry, context.get());
          return new ActivePlugin(
              plugin,
              entry,
              plugin.extensions().withAdded(PluginExtensions.readExtensions(configured)),
              invoker,
              List.of(configured, configurable));
        });
  }

  private static <C extends Record> Plugin createExtensions(
      ConfigurablePlugin<C> plugin, PluginsConfig.PluginEntry entry, PluginContext context) {
    return requireNonNull(
        plugin.createExtensions(entry.getConfig(plugin.getConfigType()), context),
        "createExtensions returned null");
  }

  /**
   * Calls a set-up method of {@code plugin}, with a timeout unless it is bundled.
   *
   * @throws IllegalArgumentException with a message for the operator, on any failure
   */
  public static <T> T invokeSetup(LoadedPlugin plugin, PluginInvoker invoker, Supplier<T> setup) {
    if (plugin.isBundled()) {
      return setup.get();
    }
    try {
      return invoker.invokeWithTimeout("the set-up", SETUP_TIMEOUT, setup::get);
    } catch (PluginInvoker.PluginCallException e) {
      Throwable cause = e.getCause();
      throw cause instanceof IllegalArgumentException rejection
          ? rejection
          : new IllegalArgumentException(
              e.getReason() + (cause == null ? "" : ": " + cause.getMessage()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalArgumentException(
          "the set-up of the plugin " + plugin.id() + " was interrupted", e);
    }
  }

  public List<ActivePlugin> getPlugins() {
    return plugins;
  }

  public InterceptorChain getInterceptors() {
    return interceptors;
  }

  @Override
  public void close() {
    Closeables.closeInReverse(plugins);
  }
}
