package dev.laneway.config.binding;

import dev.laneway.config.binding.ValueType.DurationType;
import dev.laneway.config.binding.ValueType.EnumType;
import dev.laneway.config.binding.ValueType.NumberType;
import dev.laneway.config.binding.ValueType.Simple;
import dev.laneway.config.source.IncludeResolver;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Generates a JSON Schema for editors. It describes only the canonical form of each value. */
public final class JsonSchema {
  private static final Map<String, Object> VARIABLE_REFERENCE =
      Map.of("type", "string", "pattern", "\\$\\{[A-Z_][A-Z0-9_]*\\}");

  private JsonSchema() {}

  /** Returns the schema of {@code root} as nested maps and lists. */
  public static Map<String, Object> of(ConfigType.SectionType root) {
    var schema = new LinkedHashMap<String, Object>();
    schema.put("$schema", "http://json-schema.org/draft-07/schema#");
    schema.put("title", "Laneway configuration");
    var rootProperties = new ArrayList<>(root.properties());
    rootProperties.add(
        PropertyDescriptor.of(
            "$schema", new ConfigType.ScalarType(Simple.PATH), "This schema, for editors."));
    schema.putAll(describeType(new ConfigType.SectionType(rootProperties, root.factory())));
    return schema;
  }

  private static Map<String, Object> describeType(ConfigType configType) {
    return switch (configType) {
      case ConfigType.ScalarType(ValueType type) -> describeScalar(type);
      case ConfigType.ListType(ConfigType item, _) ->
          Map.of("type", "array", "items", describeType(item));
      case ConfigType.MapType(ConfigType value) ->
          Map.of("type", "object", "additionalProperties", describeType(value));
      case ConfigType.CustomType customType -> describeType(customType.description().get());
      case ConfigType.SectionType section ->
          section
              .findShorthandProperty()
              .map(descriptor -> anyOf(describeSection(section), describeType(descriptor.type())))
              .orElseGet(() -> describeSection(section));
    };
  }

  private static Map<String, Object> describeSection(ConfigType.SectionType section) {
    var properties = new LinkedHashMap<String, Object>();
    for (PropertyDescriptor descriptor : section.flattenProperties()) {
      var property = new TreeMap<>(describeType(descriptor.type()));
      String defaultSuffix =
          descriptor.defaultValue().isEmpty() ? "" : " Default: " + descriptor.defaultValue() + ".";
      String variableSuffix =
          descriptor.environmentVariable().isEmpty()
              ? ""
              : " Variable: " + descriptor.environmentVariable() + ".";
      property.put("description", descriptor.description() + defaultSuffix + variableSuffix);
      properties.put(descriptor.name(), property);
    }
    properties.put(IncludeResolver.KEY, Map.of("type", List.of("string", "array")));
    return new TreeMap<>(
        Map.of("type", "object", "properties", properties, "additionalProperties", false));
  }

  private static Map<String, Object> describeScalar(ValueType type) {
    return switch (type) {
      case Simple.TEXT -> Map.of("type", List.of("string", "number"));
      case DurationType _ -> describeScalar(Simple.TEXT);
      case Simple.JSON -> Map.of();
      case Simple.PATH, Simple.URL -> Map.of("type", "string");
      case Simple.SECRET ->
          Map.of("type", List.of("string", "object"), "required", List.of("source", "id"));
      case Simple.BOOLEAN -> anyOf(Map.of("type", "boolean"), VARIABLE_REFERENCE);
      case EnumType enumType -> anyOf(Map.of("enum", enumType.listNames()), VARIABLE_REFERENCE);
      case NumberType number -> anyOf(describeNumber(number), VARIABLE_REFERENCE);
    };
  }

  private static Map<String, Object> describeNumber(NumberType number) {
    var schema = new TreeMap<String, Object>();
    schema.put("type", number.width() == NumberType.Width.DOUBLE ? "number" : "integer");
    if (number.hasMin()) {
      schema.put("minimum", number.min());
    }
    if (number.hasMax()) {
      schema.put("maximum", number.max());
    }
    return schema;
  }

  private static Map<String, Object> anyOf(Map<String, Object> first, Map<String, Object> second) {
    return Map.of("anyOf", List.of(first, second));
  }
}
