package dev.laneway.config.binding;

import dev.laneway.config.source.ConfigNode;
import dev.laneway.plugin.config.EditDistance;
import java.util.List;
import java.util.Optional;

/**
 * A key that no record declares.
 *
 * @param path the dotted path, whose last segment is {@code name}
 * @param declaredProperties the properties of the enclosing section
 */
public record UnknownKey(
    String path, String name, ConfigNode value, List<PropertyDescriptor> declaredProperties) {
  /** Returns the declared property whose name is within a small edit distance of {@code name}. */
  public Optional<PropertyDescriptor> findClosestProperty() {
    int maxEditDistance = name.length() < 4 ? 1 : name.length() < 12 ? 2 : 3;
    return EditDistance.findNearest(
            name,
            declaredProperties.stream().map(PropertyDescriptor::name).toList(),
            maxEditDistance)
        .flatMap(closestName ->
            declaredProperties.stream()
                .filter(property -> property.name().equals(closestName))
                .findFirst());
  }
}
