package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.config.binding.ConfigBinder;
import dev.laneway.config.binding.ConfigBinder.KeyPath;
import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.PropertyDescriptor.Flag;
import dev.laneway.config.binding.ValueType;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.plugin.config.EmptyConfig;
import dev.laneway.plugin.config.Setting;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The {@code plugins} section. */
public record PluginsConfig(@Setting("The settings of each plugin, by id.") Entries entries) {
  private static final String CONFIG_KEY = "config";

  /** The settings of the loaded plugins that have an entry or need one, by id. */
  public record Entries(Map<String, PluginEntry> entriesById) {}

  /** The keys that every plugin has. */
  public record PluginSettings(
      @Setting(
              value = "Whether its tools, commands, interceptors and listeners are used.",
              byDefault = "true")
          boolean enabled,
      @Setting(
              value = "Whether the gateway refuses to start unless the plugin is loaded.",
              byDefault = "false",
              guard = true)
          boolean required,
      @Setting(
              value = "The timeout of one call of its interceptors, commands and listeners.",
              byDefault = "5s")
          Duration timeout,
      @Setting(value = "The timeout of one call of its tools.", byDefault = "2m")
          Duration toolTimeout) {
    public static final PluginSettings DEFAULTS =
        new PluginSettings(true, false, Duration.ofSeconds(5), Duration.ofMinutes(2));

    public PluginSettings {
      if (!timeout.isPositive() || !toolTimeout.isPositive()) {
        throw new IllegalArgumentException("timeout and toolTimeout must be positive");
      }
    }
  }

  /**
   * One entry of {@code plugins.entries}.
   *
   * @param configs an instance of each configuration record that the plugin declares
   */
  public record PluginEntry(PluginSettings settings, List<Object> configs) {
    /** Returns the configuration record of class {@code type}. */
    public <C extends Record> C getConfig(Class<C> type) {
      return Stream.concat(configs.stream(), Stream.of(new EmptyConfig()))
          .filter(type::isInstance)
          .map(type::cast)
          .findFirst()
          .orElseThrow(() ->
              new IllegalArgumentException(
                  "a tool factory of createExtensions must use the plugin's own configuration"
                      + " record, not "
                      + type.getName()));
    }
  }

  public PluginEntry getEntry(String pluginId) {
    return entries.entriesById.getOrDefault(
        pluginId, new PluginEntry(PluginSettings.DEFAULTS, List.of()));
  }

  /** Returns the type of {@link Entries} for the plugins of {@code registry}. */
  static ConfigType createEntriesType(PluginRegistry registry) {
    return new ConfigType.CustomType(
        () -> describeEntries(registry),
        (binder, fields, path) -> bindEntries(registry, binder, fields, path));
  }

  private static ConfigType.SectionType describeEntries(PluginRegistry registry) {
    List<PropertyDescriptor> properties =
        registry.getPlugins().stream()
            .filter(plugin -> !plugin.isBundled())
            .map(plugin ->
                PropertyDescriptor.of(
                    plugin.id(),
                    createEntryType(plugin.listConfigTypes()),
                    "The " + plugin.id() + " plugin."))
            .toList();
    return new ConfigType.SectionType(properties, _ -> properties);
  }

  private static Entries bindEntries(
      PluginRegistry registry, ConfigBinder binder, Mapping fields, KeyPath path) {
    var entries = new HashMap<String, PluginEntry>();
    Mapping unloaded = fields;
    for (LoadedPlugin plugin : registry.getPlugins()) {
      ConfigNode node = fields.get(plugin.id());
      if (plugin.isBundled() || (node == null && plugin.listConfigTypes().isEmpty())) {
        continue;
      }
      unloaded = unloaded.without(plugin.id());
      KeyPath entryPath = path.resolve(plugin.id());
      List<Class<? extends Record>> configTypes = plugin.listConfigTypes();
      // A disabled plugin needs none of its required keys.
      if (node instanceof Mapping entry && hasBoolean(binder, entry, "enabled", false, entryPath)) {
        node = entry.without(CONFIG_KEY);
        configTypes = List.of();
      }
      if (binder.bind(
              createEntryType(configTypes),
              requireNonNullElse(node, Mapping.empty(fields.location())),
              entryPath)
          instanceof PluginEntry entry) {
        entries.put(plugin.id(), entry);
      }
    }
    unloaded
        .fields()
        .forEach((id, node) -> {
          if (node instanceof Mapping entry
              && hasBoolean(binder, entry, "required", true, path.resolve(id))) {
            binder.reject(
                node,
                path.resolve(id),
                "the plugin is required, but it is not loaded; `laneway plugins` shows why");
          }
        });
    // This reports the entries of plugins that are not loaded as unknown keys.
    if (!unloaded.fields().isEmpty()) {
      binder.bind(new ConfigType.SectionType(List.of(), _ -> entries), unloaded, path);
    }
    return new Entries(Map.copyOf(entries));
  }

  private static boolean hasBoolean(
      ConfigBinder binder, Mapping entry, String key, boolean expected, KeyPath path) {
    ConfigNode node = entry.get(key);
    return node != null
        && Objects.equals(
            binder.bind(
                new ConfigType.ScalarType(ValueType.Simple.BOOLEAN), node, path.resolve(key)),
            expected);
  }

  /**
   * Returns the type of an entry whose {@code config} object has the keys of all {@code
   * configTypes}.
   */
  private static ConfigType.SectionType createEntryType(List<Class<? extends Record>> configTypes) {
    var configType =
        new ConfigType.SectionType(
            configTypes.stream()
                .map(type ->
                    PropertyDescriptor.of(type.getName(), ConfigTypes.of(type), "", Flag.INLINE))
                .toList(),
            values -> Stream.of(values).map(Objects::requireNonNull).toList());
    return new ConfigType.SectionType(
        List.of(
            PropertyDescriptor.of(
                "settings", ConfigTypes.of(PluginSettings.class), "", Flag.INLINE),
            PropertyDescriptor.of(CONFIG_KEY, configType, "The plugin's own keys.")),
        values ->
            new PluginEntry(
                (PluginSettings) requireNonNull(values[0]),
                List.copyOf((List<?>) requireNonNull(values[1]))));
  }
}
