package dev.laneway.config.binding;

import dev.laneway.config.source.ConfigNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The type of a configuration value. */
public sealed interface ConfigType {
  /** A list, or a set if {@code distinct} is true. A single value binds as a one-element list. */
  record ListType(ConfigType elementType, boolean distinct) implements ConfigType {}

  /** An object with arbitrary keys and values of {@code valueType}. */
  record MapType(ConfigType valueType) implements ConfigType {}

  /**
   * An object with custom binding logic.
   *
   * @param description supplies the equivalent section type, for the JSON Schema and the reference
   */
  record CustomType(Supplier<SectionType> description, SectionReader reader) implements ConfigType {
    /** Binds the object's fields through {@code binder}, which collects their errors. */
    @FunctionalInterface
    public interface SectionReader {
      @Nullable Object read(
          ConfigBinder binder, ConfigNode.Mapping fields, ConfigBinder.KeyPath keyPath);
    }
  }

  /** A string, number or boolean. */
  record ScalarType(ValueType type) implements ConfigType {}

  /**
   * An object with declared properties.
   *
   * @param factory creates the result from the property values, in declaration order; it throws
   *     {@link IllegalArgumentException} to reject them
   */
  record SectionType(
      List<PropertyDescriptor> properties, Function<@Nullable Object[], Object> factory)
      implements ConfigType {
    /** Returns the properties, with each inlined record replaced by its own properties. */
    public List<PropertyDescriptor> flattenProperties() {
      var flattened = new ArrayList<PropertyDescriptor>();
      for (PropertyDescriptor property : properties) {
        if (property.hasFlag(PropertyDescriptor.Flag.INLINE)
            && property.type() instanceof SectionType inner) {
          flattened.addAll(inner.flattenProperties());
        } else {
          flattened.add(property);
        }
      }
      return flattened;
    }

    /** Returns the property that a scalar binds to when it is given instead of this section. */
    public Optional<PropertyDescriptor> findShorthandProperty() {
      return flattenProperties().stream()
          .filter(property -> property.hasFlag(PropertyDescriptor.Flag.SHORTHAND))
          .findFirst();
    }
  }
}
