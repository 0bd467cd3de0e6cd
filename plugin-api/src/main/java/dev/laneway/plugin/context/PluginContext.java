package dev.laneway.plugin.context;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.plugin.network.NetworkSettings;
import java.nio.file.Path;
import java.util.Map;

/**
 * The part of one configuration version that a plugin receives. A reload recreates the plugin's
 * runtimes and tools only if this value or their own configuration changes.
 *
 * @param directory the plugin's private directory, which it must create before use
 * @param network the proxy and certificate authorities for outbound connections
 * @param environment the variables that the plugin declares
 * @param sections the values of the sections that the plugin declares, by key
 */
public record PluginContext(
    Path directory,
    Time time,
    NetworkSettings network,
    Map<String, String> environment,
    Map<String, Record> sections) {
  public PluginContext {
    requireNonNull(directory, "directory must not be null");
    requireNonNull(time, "time must not be null");
    requireNonNull(network, "network must not be null");
    environment = Map.copyOf(environment);
    sections = Map.copyOf(sections);
  }

  /** Creates a context with the default network settings, no variables and no sections. */
  public PluginContext(Path directory, Time time) {
    this(directory, time, NetworkSettings.DEFAULT, Map.of(), Map.of());
  }

  /** Returns the value of {@code section}, which the plugin must declare. */
  public <C extends Record> C getSection(ConfigSection<C> section) {
    return section
        .type()
        .cast(
            requireNonNull(
                sections.get(section.key()),
                () -> "Plugin.getConfigSections does not declare " + section.key()));
  }

  /** Omits the variables and sections, which may contain secrets. */
  @Override
  public String toString() {
    return "PluginContext[directory=" + directory + "]";
  }
}
