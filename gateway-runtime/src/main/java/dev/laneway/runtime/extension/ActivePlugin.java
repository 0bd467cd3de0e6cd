package dev.laneway.runtime.extension;

import dev.laneway.plugin.spi.Plugin;
import dev.laneway.runtime.config.PluginsConfig;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginExtensions;
import dev.laneway.runtime.plugin.PluginInvoker;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * An enabled plugin, with the configuration that it had at start-up.
 *
 * @param instances the objects that provide {@code extensions}
 */
public record ActivePlugin(
    LoadedPlugin loaded,
    PluginsConfig.PluginEntry entry,
    PluginExtensions extensions,
    PluginInvoker invoker,
    List<Plugin> instances)
    implements AutoCloseable {
  public String getId() {
    return loaded.id();
  }

  /** Calls the plugin with its {@code timeout}. */
  <T> T invokeWithTimeout(String subject, Callable<@Nullable T> call)
      throws PluginInvoker.PluginCallException, InterruptedException {
    return invoker.invokeWithTimeout(subject, entry.settings().timeout(), call);
  }

  /**
   * Closes {@code resource} if it is {@link AutoCloseable}, and gives up after the plugin's
   * timeout.
   */
  public void closeResource(Object resource) {
    if (resource instanceof AutoCloseable closeable) {
      try {
        invokeWithTimeout(
            "the close method",
            () -> {
              closeable.close();
              return true;
            });
      } catch (PluginInvoker.PluginCallException _) {
        // The invoker has logged it.
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    instances.forEach(this::closeResource);
    invoker.close();
  }
}
