package dev.laneway.bot;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import dev.laneway.config.source.SourceLocation;
import dev.laneway.plugin.config.Secret;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The configuration that a builder applies over the file's.
 *
 * @param runtimeTypes the runtime type of each agent that is listed in code, by agent id
 */
record CodeConfig(Mapping values, Map<String, String> runtimeTypes)
    implements UnaryOperator<Mapping> {
  static final SourceLocation LOCATION = SourceLocation.of("Laneway.builder()");

  /**
   * Returns {@code base} with {@code value} at the dotted {@code key}. Objects are merged
   * recursively.
   */
  static Mapping withValue(Mapping base, String key, Object value) {
    return mergeMappings(
        base, Mapping.empty(LOCATION).with(List.of(key.split("\\.", -1)), toNode(key, value)));
  }

  @Override
  public Mapping apply(Mapping document) {
    Mapping merged = mergeMappings(document, values);
    // An agent that is set in code replaces the file's model.
    if (values.get("agents", "defaults", "runtime") != null
        && values.get("agents", "defaults", "model") == null
        && merged.get("agents", "defaults") instanceof Mapping defaults) {
      merged =
          merged.with(
              List.of("agents", "defaults"),
              defaults
                  .without("model")
                  .with("runtime", requireNonNull(values.get("agents", "defaults", "runtime"))));
    }
    return runtimeTypes.isEmpty()
        ? merged
        : merged.with(List.of("agents", "list"), listAgents(merged));
  }

  private Sequence listAgents(Mapping document) {
    var agents = new LinkedHashMap<String, ConfigNode>();
    if (document.get("agents", "list") instanceof Sequence(List<ConfigNode> items, _)) {
      for (ConfigNode item : items) {
        String id = item instanceof Mapping agent ? agent.getText("id") : "";
        // An invalid or duplicate entry is kept, so that validation reports it.
        agents.put(agents.containsKey(id) ? id + " " + agents.size() : id, item);
      }
    } else if (document.get("agents", "defaults", "runtime") != null
        || document.get("agents", "defaults", "model") != null) {
      agents.put("main", withValue(Mapping.empty(LOCATION), "id", "main"));
    }
    runtimeTypes.forEach((id, type) -> {
      Mapping agent =
          agents.get(id) instanceof Mapping listed
              ? listed
              : withValue(Mapping.empty(LOCATION), "id", id);
      agents.put(id, agent.without("model").with("runtime", new Scalar(type, LOCATION)));
    });
    return new Sequence(List.copyOf(agents.values()), LOCATION);
  }

  private static Mapping mergeMappings(Mapping base, Mapping overrides) {
    var fields = new LinkedHashMap<>(base.fields());
    overrides
        .fields()
        .forEach((key, node) ->
            fields.merge(
                key,
                node,
                (previous, next) ->
                    previous instanceof Mapping first && next instanceof Mapping second
                        ? mergeMappings(first, second)
                        : next));
    return new Mapping(fields, base.location());
  }

  private static ConfigNode toNode(String key, @Nullable Object value) {
    return switch (value) {
      case null -> throw new IllegalArgumentException("the value of " + key + " is null");
      case Map<?, ?> map -> {
        var fields = new LinkedHashMap<String, ConfigNode>();
        map.forEach(
            (name, field) -> fields.put(String.valueOf(name), toNode(key + "." + name, field)));
        yield new Mapping(fields, LOCATION);
      }
      case Collection<?> items ->
          new Sequence(items.stream().map(item -> toNode(key + "[]", item)).toList(), LOCATION);
      case Number _, Boolean _ -> new Scalar(value.toString(), LOCATION, true);
      case Duration duration -> new Scalar(duration.toMillis() + "ms", LOCATION);
      case Secret secret -> new Scalar(secret.value(), LOCATION);
      case Path path -> new Scalar(path.toAbsolutePath().toString(), LOCATION);
      case CharSequence _, URI _, Enum<?> _ -> new Scalar(value.toString(), LOCATION);
      default ->
          throw new IllegalArgumentException(
              "the value of " + key + " has the unsupported type " + value.getClass().getName());
    };
  }
}
