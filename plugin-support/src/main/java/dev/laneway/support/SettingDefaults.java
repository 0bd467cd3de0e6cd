package dev.laneway.support;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.config.Durations;
import dev.laneway.plugin.config.Setting;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Instantiates a configuration record from its {@link Setting#byDefault} values, so that code
 * without a configuration file does not repeat them.
 */
public final class SettingDefaults {
  private SettingDefaults() {}

  /**
   * Returns the record that an empty section binds to, ignoring environment variables.
   *
   * @param type a public record whose defaults are strings, booleans, integers, enum constants, or
   *     durations that are 0 or have a unit
   * @throws IllegalArgumentException if a required component has no default, or an unsupported one
   */
  public static <T> T of(Class<T> type) {
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] parameterTypes =
        Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
    var arguments = new @Nullable Object[components.length];
    for (int i = 0; i < components.length; i++) {
      arguments[i] = resolveDefault(components[i]);
    }
    try {
      return type.getConstructor(parameterTypes).newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot instantiate " + type.getName(), e);
    }
  }

  private static @Nullable Object resolveDefault(RecordComponent component) {
    String literal = requireNonNull(component.getAnnotation(Setting.class)).byDefault();
    if (literal.isEmpty() && component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      return null;
    }
    Class<?> type = component.getType();
    return (literal.isEmpty() ? createEmptyValue(type) : parseLiteral(type, literal))
        .orElseThrow(() ->
            new IllegalArgumentException(
                "%s.%s has a missing or unsupported default: \"%s\""
                    .formatted(
                        component.getDeclaringRecord().getName(), component.getName(), literal)));
  }

  private static Optional<?> createEmptyValue(Class<?> type) {
    if (type.isRecord()) {
      return Optional.of(of(type));
    }
    return Stream.of(List.of(), Map.of()).filter(type::isInstance).findFirst();
  }

  private static Optional<?> parseLiteral(Class<?> type, String literal) {
    if (type.isEnum()) {
      String name = literal.toUpperCase(Locale.ROOT).replace('-', '_');
      return Stream.of(type.getEnumConstants())
          .filter(constant -> ((Enum<?>) constant).name().equals(name))
          .findFirst();
    }
    if (type == Duration.class) {
      // The unit of a bare number depends on the key, which only the binder interprets.
      return Durations.parse(literal).filter(value -> value.isZero() || !literal.matches(".*\\d"));
    }
    return switch (type.getSimpleName()) {
      case "String" -> Optional.of(literal);
      case "boolean" -> Optional.of(Boolean.parseBoolean(literal));
      case "int" -> Optional.of(Integer.parseInt(literal));
      case "long" -> Optional.of(Long.parseLong(literal));
      default -> Optional.empty();
    };
  }
}
