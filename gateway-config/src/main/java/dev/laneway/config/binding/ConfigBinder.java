package dev.laneway.config.binding;

import dev.laneway.config.binding.PropertyDescriptor.Flag;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import dev.laneway.config.source.Environment;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.config.Secret;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds configuration nodes to records, for one load. Binding continues after an error, so that all
 * errors are reported together. An invalid value binds to null, and its enclosing record is not
 * instantiated.
 */
public final class ConfigBinder {
  /** Follows a skipped path in the errors of its default, which the file has not caused. */
  public static final String SKIPPED_SUFFIX = ".(skipped)";

  private static final ConfigType SECRET_TYPE = new ConfigType.ScalarType(ValueType.Simple.SECRET);

  private final Environment environment;
  private final Path baseDirectory;
  private final SecretResolver secretResolver;
  private final EnumAliases enumAliases;
  private final Set<String> skippedPaths;
  private final List<ConfigDiagnostic> errors = new ArrayList<>();
  private final List<UnknownKey> unknownKeys = new ArrayList<>();
  private final List<EffectiveValue> effectiveValues = new ArrayList<>();
  private final Set<String> secrets = new HashSet<>();

  /**
   * Creates a binder.
   *
   * @param skippedPaths the keys to treat as absent, so that their errors do not hide others; a
   *     skipped secret binds to a placeholder
   */
  public ConfigBinder(
      Environment environment,
      Path baseDirectory,
      SecretResolver secretResolver,
      EnumAliases enumAliases,
      Set<String> skippedPaths) {
    this.skippedPaths = skippedPaths;
    this.environment = environment;
    this.baseDirectory = baseDirectory;
    this.secretResolver = secretResolver;
    this.enumAliases = enumAliases;
  }

  /**
   * The dotted path of a key.
   *
   * @param usesVariables true if absent keys below this path fall back to their environment
   *     variables
   */
  public record KeyPath(String path, boolean usesVariables) {
    public static final KeyPath ROOT = new KeyPath("", true);

    public KeyPath resolve(String property) {
      return new KeyPath(path.isEmpty() ? property : path + "." + property, usesVariables);
    }
  }

  /** Returns the value of {@code node} as {@code configType}, or null after recording an error. */
  public @Nullable Object bind(ConfigType configType, ConfigNode node, KeyPath keyPath) {
    if (skippedPaths.contains(keyPath.path)) {
      return configType.equals(SECRET_TYPE)
          ? ValueType.Simple.SECRET.parse("placeholder-for-a-skipped-secret", baseDirectory)
          : null;
    }
    return switch (configType) {
      case ConfigType.ScalarType(ValueType type) ->
          type == ValueType.Simple.JSON
              ? bindJson(configType, node, keyPath)
              : bindScalar(type, node, keyPath);
      case ConfigType.ListType list -> bindList(list, node, keyPath);
      case ConfigType.MapType(ConfigType values) -> bindMap(values, node, keyPath);
      case ConfigType.SectionType section -> bindSection(section, node, keyPath);
      case ConfigType.CustomType customType -> bindCustom(customType, node, keyPath);
    };
  }

  public List<ConfigDiagnostic> getErrors() {
    return errors;
  }

  public List<UnknownKey> getUnknownKeys() {
    return unknownKeys;
  }

  public List<EffectiveValue> getEffectiveValues() {
    return effectiveValues;
  }

  /** Returns the plaintext of every bound secret, for redaction. */
  public Set<String> getSecrets() {
    return secrets;
  }

  private @Nullable Object bindCustom(
      ConfigType.CustomType type, ConfigNode node, KeyPath keyPath) {
    Mapping fields =
        node instanceof Mapping mapping
            ? mapping
            : expandShorthand(type.description().get(), node, keyPath);
    return fields == null ? null : type.reader().read(this, fields, keyPath);
  }

  /** Returns the object that {@code value} abbreviates, or null after recording an error. */
  private @Nullable Mapping expandShorthand(
      ConfigType.SectionType section, ConfigNode value, KeyPath keyPath) {
    PropertyDescriptor shorthand = section.findShorthandProperty().orElse(null);
    if (shorthand == null) {
      reject(value, keyPath, "expected an object: { ... }");
      return null;
    }
    return Mapping.empty(value.location()).with(shorthand.name(), value);
  }

  private @Nullable Object bindSection(
      ConfigType.SectionType section, ConfigNode node, KeyPath keyPath) {
    if (!(node instanceof Mapping fields)) {
      Mapping expanded = expandShorthand(section, node, keyPath);
      return expanded == null ? null : instantiateSection(section, expanded, keyPath);
    }
    List<PropertyDescriptor> declaredProperties = section.flattenProperties();
    var unknownFields = new LinkedHashMap<>(fields.fields());
    declaredProperties.forEach(property -> unknownFields.remove(property.name()));
    unknownFields.forEach((name, value) ->
        unknownKeys.add(
            new UnknownKey(keyPath.resolve(name).path, name, value, declaredProperties)));
    return instantiateSection(section, fields, keyPath);
  }

  private @Nullable Object instantiateSection(
      ConfigType.SectionType section, Mapping fields, KeyPath keyPath) {
    int initialErrorCount = errors.size();
    var values = new @Nullable Object[section.properties().size()];
    for (int i = 0; i < values.length; i++) {
      PropertyDescriptor property = section.properties().get(i);
      values[i] =
          property.hasFlag(Flag.INLINE) && property.type() instanceof ConfigType.SectionType inner
              ? instantiateSection(inner, fields, keyPath)
              : bindProperty(property, fields, keyPath.resolve(property.name()));
    }
    try {
      return errors.size() > initialErrorCount ? null : section.factory().apply(values);
    } catch (IllegalArgumentException e) {
      return reject(fields, keyPath, String.valueOf(e.getMessage()));
    }
  }

  private @Nullable Object bindProperty(
      PropertyDescriptor property, Mapping parent, KeyPath keyPath) {
    if (skippedPaths.contains(keyPath.path)) {
      return property.type().equals(SECRET_TYPE)
          ? bind(property.type(), parent, keyPath)
          : bindSkippedProperty(property, parent, keyPath);
    }
    ConfigNode explicitValue = parent.get(property.name());
    if (explicitValue != null) {
      return bind(property.type(), explicitValue, keyPath);
    }
    boolean hasVariable = keyPath.usesVariables && !property.environmentVariable().isEmpty();
    if (hasVariable && environment.get(property.environmentVariable()).isPresent()) {
      var reference =
          new Scalar(
              "${" + property.environmentVariable() + "}",
              SourceLocation.of("$" + property.environmentVariable()));
      return bind(property.type(), reference, keyPath);
    }
    if (!property.defaultValue().isEmpty()) {
      return bind(property.type(), createDefaultNode(property), keyPath);
    }
    if (property.hasFlag(Flag.NULLABLE)) {
      return null;
    }
    return switch (property.type()) {
      case ConfigType.ListType list ->
          bindList(list, new Sequence(List.of(), SourceLocation.DEFAULT), keyPath);
      case ConfigType.MapType _, ConfigType.SectionType _, ConfigType.CustomType _ ->
          bind(property.type(), Mapping.empty(parent.location()), keyPath);
      case ConfigType.ScalarType _ ->
          reject(
              parent,
              keyPath,
              "is missing; set it%s. %s"
                  .formatted(
                      hasVariable ? ", or export " + property.environmentVariable() : "",
                      property.description()));
    };
  }

  /** Binds the default of {@code property}. Its errors have the path's {@link #SKIPPED_SUFFIX}. */
  private @Nullable Object bindSkippedProperty(
      PropertyDescriptor property, Mapping parent, KeyPath keyPath) {
    return bindProperty(
        property,
        Mapping.empty(parent.location()),
        new KeyPath(keyPath.path + SKIPPED_SUFFIX, false));
  }

  private static ConfigNode createDefaultNode(PropertyDescriptor property) {
    if (property.type() instanceof ConfigType.ListType) {
      Stream<String> parts = Stream.of(property.defaultValue().split(",", -1)).map(String::strip);
      return new Sequence(
          parts.<ConfigNode>map(part -> new Scalar(part, SourceLocation.DEFAULT)).toList(),
          SourceLocation.DEFAULT);
    }
    return new Scalar(property.defaultValue(), SourceLocation.DEFAULT);
  }

  /** Binds a value of any shape to maps, lists, strings, numbers and booleans. */
  private @Nullable Object bindJson(ConfigType jsonType, ConfigNode node, KeyPath keyPath) {
    return switch (node) {
      case Mapping _ -> bindMap(jsonType, node, keyPath);
      case Sequence _ -> bindList(new ConfigType.ListType(jsonType, false), node, keyPath);
      case Scalar scalar ->
          bindScalar(
              scalar.literal() ? ValueType.Simple.JSON : ValueType.Simple.TEXT, node, keyPath);
    };
  }

  private Object bindList(ConfigType.ListType configType, ConfigNode node, KeyPath keyPath) {
    List<ConfigNode> items = node instanceof Sequence list ? list.items() : List.of(node);
    var values = new ArrayList<Object>();
    for (int i = 0; i < items.size(); i++) {
      var elementPath = new KeyPath(keyPath.path + "[" + i + "]", keyPath.usesVariables);
      Object value = bind(configType.elementType(), items.get(i), elementPath);
      if (value != null) {
        values.add(value);
      }
    }
    return configType.distinct()
        ? Collections.unmodifiableSet(new LinkedHashSet<>(values))
        : List.copyOf(values);
  }

  private @Nullable Object bindMap(ConfigType configType, ConfigNode node, KeyPath keyPath) {
    if (!(node instanceof Mapping(Map<String, ConfigNode> fields, _))) {
      return reject(node, keyPath, "expected an object of names and values: { name: ... }");
    }
    var values = new LinkedHashMap<String, Object>();
    fields.forEach((name, field) -> {
      Object value = bind(configType, field, keyPath.resolve(name));
      if (value != null) {
        values.put(name.strip(), value);
      }
    });
    return Collections.unmodifiableMap(values);
  }

  private @Nullable Object bindScalar(ValueType type, ConfigNode node, KeyPath keyPath) {
    String text;
    try {
      text =
          switch (node) {
            case Scalar scalar -> environment.expand(scalar.text());
            case Mapping reference when type == ValueType.Simple.SECRET ->
                secretResolver.resolve(reference);
            default -> throw new IllegalArgumentException("expected " + type.describeExpected());
          };
    } catch (IllegalArgumentException | ConfigException e) {
      return reject(node, keyPath, String.valueOf(e.getMessage()));
    }
    try {
      Object value = parseValue(type, text);
      if (value instanceof Secret secret) {
        secrets.add(secret.value());
      }
      effectiveValues.add(new EffectiveValue(keyPath.path, formatValue(value), node.location()));
      return value;
    } catch (IllegalArgumentException | ArithmeticException e) {
      return reject(
          node, keyPath, "expected %s, not \"%.80s\"".formatted(type.describeExpected(), text));
    }
  }

  private Object parseValue(ValueType type, String text) {
    if (type instanceof ValueType.EnumType(List<Object> constants) && !constants.isEmpty()) {
      Optional<?> aliased = enumAliases.resolve(constants.getFirst().getClass(), text.strip());
      if (aliased.isPresent()) {
        return aliased.get();
      }
    }
    return type.parse(text, baseDirectory);
  }

  private static String formatValue(Object value) {
    return switch (value) {
      case Enum<?> constant -> ValueType.EnumType.formatConstant(constant);
      case Duration duration -> Durations.format(duration);
      default -> value.toString();
    };
  }

  /** Records an error at the location of {@code node}, and returns null. */
  public @Nullable Object reject(ConfigNode node, KeyPath keyPath, String message) {
    errors.add(new ConfigDiagnostic(node.location(), keyPath.path, message));
    return null;
  }
}
