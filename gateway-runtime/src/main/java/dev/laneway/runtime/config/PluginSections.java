package dev.laneway.runtime.config;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.binding.ConfigType;
import dev.laneway.config.binding.ConfigTypes;
import dev.laneway.config.binding.PropertyDescriptor;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.config.ConfigSection;
import dev.laneway.runtime.plugin.PluginRegistry;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The values of the top-level sections that plugins own, by key. */
public record PluginSections(Map<String, Record> values) {
  /** Returns the inline property that binds the sections of {@code registry}'s plugins. */
  static PropertyDescriptor createProperty(PluginRegistry registry) {
    List<PropertyDescriptor> properties =
        registry.getPlugins().stream()
            .flatMap(plugin -> plugin.sections().stream())
            .map(section ->
                PropertyDescriptor.of(
                    section.key(), ConfigTypes.of(section.type()), section.description()))
            .toList();
    for (RecordComponent component : Config.class.getRecordComponents()) {
      if (properties.stream().anyMatch(property -> property.name().equals(component.getName()))) {
        throw new ConfigException(
            SourceLocation.DEFAULT,
            component.getName(),
            "a plugin declares this built-in section; remove that plugin");
      }
    }
    var type =
        new ConfigType.SectionType(
            properties,
            values -> {
              var valuesByKey = new HashMap<String, Record>();
              for (int index = 0; index < values.length; index++) {
                valuesByKey.put(
                    properties.get(index).name(), (Record) requireNonNull(values[index]));
              }
              return new PluginSections(Map.copyOf(valuesByKey));
            });
    return PropertyDescriptor.of("pluginSections", type, "", PropertyDescriptor.Flag.INLINE);
  }

  public <C extends Record> C getSection(ConfigSection<C> section) {
    return section.type().cast(requireNonNull(values.get(section.key()), section.key()));
  }
}
