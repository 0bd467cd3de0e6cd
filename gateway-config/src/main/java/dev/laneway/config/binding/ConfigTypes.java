package dev.laneway.config.binding;

import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.config.Setting;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Derives a {@link ConfigType} by reflection from a record with {@link Setting} components. */
public final class ConfigTypes {
  private final Map<Class<?>, ConfigType> customTypes;

  private ConfigTypes(Map<Class<?>, ConfigType> customTypes) {
    this.customTypes = customTypes;
  }

  public static ConfigType.SectionType of(Class<?> type) {
    return of(type, Map.of(), Map.of());
  }

  /**
   * Returns the section type of the record class {@code type}.
   *
   * @param overrides descriptors to use instead of the derived ones, by component name
   * @param customTypes the types to use for components of these classes, at any depth
   */
  public static ConfigType.SectionType of(
      Class<?> type,
      Map<String, PropertyDescriptor> overrides,
      Map<Class<?>, ConfigType> customTypes) {
    return new ConfigTypes(customTypes).describeRecord(type, overrides);
  }

  private ConfigType.SectionType describeRecord(
      Class<?> type, Map<String, PropertyDescriptor> overrides) {
    RecordComponent[] components = type.getRecordComponents();
    var properties = new ArrayList<PropertyDescriptor>();
    var types = new Class<?>[components.length];
    for (int i = 0; i < components.length; i++) {
      PropertyDescriptor override = overrides.get(components[i].getName());
      properties.add(override != null ? override : describeComponent(components[i]));
      types[i] = components[i].getType();
    }
    return new ConfigType.SectionType(properties, values -> instantiateRecord(type, types, values));
  }

  private PropertyDescriptor describeComponent(RecordComponent component) {
    Setting setting = component.getAnnotation(Setting.class);
    if (setting == null) {
      throw new IllegalStateException(
          component.getDeclaringRecord().getName() + "." + component.getName() + " lacks @Setting");
    }
    var flags = EnumSet.noneOf(PropertyDescriptor.Flag.class);
    if (component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      flags.add(PropertyDescriptor.Flag.NULLABLE);
    }
    if (setting.inline()) {
      flags.add(PropertyDescriptor.Flag.INLINE);
    }
    if (setting.shorthand()) {
      flags.add(PropertyDescriptor.Flag.SHORTHAND);
    }
    if (setting.guard()) {
      flags.add(PropertyDescriptor.Flag.GUARD);
    }
    String name = setting.key().isEmpty() ? component.getName() : setting.key();
    ConfigType configType = describeType(component.getGenericType(), name, setting);
    return new PropertyDescriptor(
        name, configType, setting.value(), setting.byDefault(), setting.env(), flags);
  }

  private ConfigType describeType(Type type, String name, Setting setting) {
    ConfigType customType =
        customTypes.get(type instanceof ParameterizedType generic ? generic.getRawType() : type);
    if (customType != null) {
      return customType;
    }
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      ConfigType element = describeType(arguments[arguments.length - 1], name, setting);
      return generic.getRawType().equals(Map.class)
          ? new ConfigType.MapType(element)
          : new ConfigType.ListType(element, generic.getRawType().equals(Set.class));
    }
    var rawType = (Class<?>) type;
    return rawType.isRecord() && rawType != Secret.class
        ? describeRecord(rawType, Map.of())
        : new ConfigType.ScalarType(ValueType.of(rawType, name, setting));
  }

  private static Object instantiateRecord(
      Class<?> type, Class<?>[] types, @Nullable Object[] values) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(types);
      constructor.setAccessible(true);
      return constructor.newInstance(values);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot construct " + type.getName(), e);
    }
  }
}
