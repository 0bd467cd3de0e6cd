package dev.laneway.runtime;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.Module;
import com.google.inject.util.Modules;
import dev.laneway.plugin.Time;
import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoggingConfig;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.StateDirectory;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** The gateway's real object graph, not started: no port is bound and no file is polled. */
public final class GraphFixture implements AutoCloseable {
  final Injector injector;
  final AtomicReference<LoggingConfig> appliedLogging = new AtomicReference<>();
  private final Installation installation;

  /** Builds the graph for {@code configText}; the bindings of {@code overrides} take precedence. */
  public GraphFixture(Path home, String configText, Module... overrides) {
    installation = new Installation(Map.of("LANEWAY_STATE_DIR", "state"), home);
    StateDirectory.writePrivateFile(installation.getConfigFile(), configText);
    var watcher = new ConfigFileWatcher(new ConfigLoader(installation));
    var module =
        new GatewayModule(
            installation, watcher.load(), watcher, Time.system(), appliedLogging::set);
    injector = Guice.createInjector(Modules.override(module).with(overrides));
  }

  public <T> T get(Class<T> type) {
    return injector.getInstance(type);
  }

  /** Replaces the configuration file and polls until the reloader has processed it. */
  void reloadConfig(String configText) {
    StateDirectory.writePrivateFile(installation.getConfigFile(), configText);
    // A change is processed once two consecutive polls see the same file attributes.
    get(ConfigReloader.class).pollOnce();
    get(ConfigReloader.class).pollOnce();
  }

  @Override
  public void close() {
    get(Gateway.class).close();
  }
}
