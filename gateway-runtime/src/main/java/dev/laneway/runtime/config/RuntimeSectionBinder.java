package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.binding.ConfigBinder;
import dev.laneway.config.binding.ConfigBinder.KeyPath;
import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.binding.PropertyDescriptor.Flag;
import dev.laneway.config.binding.ValueType;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.plugin.agent.AgentRuntimeFactory;
import dev.laneway.runtime.plugin.LoadedPlugin;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Binds an agent's {@code runtime} object to the record of the factory that its {@code type}
 * selects.
 */
final class RuntimeSectionBinder {
  private static final String TYPE_KEY = "type";

  private record Provider(LoadedPlugin plugin, AgentRuntimeFactory<?> factory) {}

  private final Map<String, Provider> providersByType = new LinkedHashMap<>();

  RuntimeSectionBinder(PluginRegistry registry) {
    for (LoadedPlugin plugin : registry.getPlugins()) {
      plugin
          .runtimes()
          .forEach(
              factory -> providersByType.put(factory.getType(), new Provider(plugin, factory)));
    }
  }

  ConfigType createType() {
    return new ConfigType.CustomType(this::describeSection, this::bindRuntime);
  }

  private PropertyDescriptor describeTypeKey() {
    var types = new ValueType.EnumType(List.copyOf(providersByType.keySet()));
    return PropertyDescriptor.of(
        TYPE_KEY, new ConfigType.ScalarType(types), "The agent runtime.", Flag.SHORTHAND);
  }

  /**
   * Returns the union of all runtimes' keys. A key that several records declare has the type of the
   * first.
   */
  private ConfigType.SectionType describeSection() {
    var typesByRecord = new LinkedHashMap<Class<?>, List<String>>();
    providersByType.forEach((type, provider) ->
        typesByRecord
            .computeIfAbsent(provider.factory.getConfigType(), _ -> new ArrayList<>())
            .add(type));
    var properties = new LinkedHashMap<String, PropertyDescriptor>();
    typesByRecord.forEach((recordType, types) -> {
      for (PropertyDescriptor property : ConfigTypes.of(recordType).flattenProperties()) {
        String description = "(%s) %s".formatted(String.join(", ", types), property.description());
        properties.merge(
            property.name(),
            property.withDescription(description),
            (first, _) -> first.withDescription(first.description() + " " + description));
      }
    });
    properties.putFirst(TYPE_KEY, describeTypeKey());
    return new ConfigType.SectionType(List.copyOf(properties.values()), _ -> properties);
  }

  private @Nullable Object bindRuntime(ConfigBinder binder, Mapping fields, KeyPath path) {
    PropertyDescriptor typeKey = describeTypeKey();
    ConfigNode typeNode = fields.get(TYPE_KEY);
    if (typeNode == null) {
      return binder.reject(
          fields,
          path.resolve(TYPE_KEY),
          "is missing; set it to one of " + String.join(", ", providersByType.keySet()));
    }
    if (!(binder.bind(typeKey.type(), typeNode, path.resolve(TYPE_KEY)) instanceof String type)) {
      return null;
    }
    Provider provider = requireNonNull(providersByType.get(type));
    ConfigType.SectionType section = ConfigTypes.of(provider.factory.getConfigType());
    boolean declaresType =
        section.flattenProperties().stream().anyMatch(property -> property.name().equals(TYPE_KEY));
    Object config = binder.bind(section, declaresType ? fields : fields.without(TYPE_KEY), path);
    return config == null ? null : RuntimeConfig.of(provider.plugin, provider.factory, config);
  }
}
