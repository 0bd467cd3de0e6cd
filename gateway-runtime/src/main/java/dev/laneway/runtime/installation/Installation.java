package dev.laneway.runtime.installation;

import dev.laneway.config.source.ConfigFileReader;
import dev.laneway.config.source.Environment;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.spi.Plugin;
import dev.laneway.runtime.plugin.PluginRegistry;
import dev.laneway.support.Scrubber;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state directory, configuration path and environment variables of one installation. */
public final class Installation {
  private final Environment environment;
  private final Path workingDirectory;
  private final StateDirectory stateDirectory;
  private final Path configFile;
  private final List<Plugin> providedPlugins;
  private final Scrubber scrubber = new Scrubber();
  private @Nullable PluginRegistry pluginRegistry;

  public Installation(Map<String, String> variables, Path workingDirectory) {
    this(variables, workingDirectory, List.of());
  }

  /** Creates an installation that has {@code providedPlugins} beside those that it discovers. */
  public Installation(
      Map<String, String> variables, Path workingDirectory, List<Plugin> providedPlugins) {
    this.providedPlugins = List.copyOf(providedPlugins);
    this.environment = new Environment(variables);
    this.workingDirectory = workingDirectory;
    String directory = environment.get("LANEWAY_STATE_DIR").orElse("~/.laneway");
    this.stateDirectory =
        new StateDirectory(ConfigFileReader.resolvePath(workingDirectory, directory));
    this.configFile =
        environment
            .get("LANEWAY_CONFIG_PATH")
            .map(path -> ConfigFileReader.resolvePath(workingDirectory, path))
            .orElse(stateDirectory.resolve("config.json5"));
  }

  public StateDirectory getStateDirectory() {
    return stateDirectory;
  }

  public Path getConfigFile() {
    return configFile;
  }

  /**
   * Returns true if {@code LANEWAY_CONFIG_PATH} is set, in which case a missing file is an error.
   */
  public boolean hasExplicitConfigPath() {
    return environment.get("LANEWAY_CONFIG_PATH").isPresent();
  }

  /**
   * Returns the process's variables merged with the {@code .env} files; the process's take
   * precedence.
   */
  public Environment loadEnvironment() {
    Environment merged = environment;
    for (Path file : getDotEnvFiles()) {
      merged = merged.withFallback(file);
    }
    return merged;
  }

  /** Returns the candidate {@code .env} paths, highest precedence first. */
  public List<Path> getDotEnvFiles() {
    return Stream.of(workingDirectory.resolve(".env"), stateDirectory.resolve(".env"))
        .distinct()
        .toList();
  }

  /** Returns the redactor that holds the secrets of every configuration loaded so far. */
  public Scrubber getScrubber() {
    return scrubber;
  }

  public synchronized PluginRegistry getPlugins() {
    if (pluginRegistry == null) {
      pluginRegistry =
          PluginRegistry.load(
              stateDirectory.resolve("plugins"),
              stateDirectory.getPluginDataDirectory(),
              providedPlugins);
    }
    return pluginRegistry;
  }

  /** Returns the token used when the configuration sets none. The first call generates it. */
  public Secret getOrCreateToken() {
    Secret token = stateDirectory.getOrCreateToken();
    scrubber.add(List.of(token.value()));
    return token;
  }

  /** Returns a copy of this installation in which {@code variables} override the environment. */
  public Installation withVariables(Map<String, String> variables) {
    return new Installation(
        new Environment(variables).withFallback(environment.variables()).variables(),
        workingDirectory,
        providedPlugins);
  }
}
