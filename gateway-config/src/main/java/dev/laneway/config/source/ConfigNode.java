package dev.laneway.config.source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node of the parsed configuration tree. The parser omits keys whose value is null. */
public sealed interface ConfigNode {
  SourceLocation location();

  /**
   * The text of a string, number or boolean. The key's declared type determines how it is parsed.
   *
   * @param literal true if the source has an unquoted number or boolean
   */
  record Scalar(String text, SourceLocation location, boolean literal) implements ConfigNode {
    public Scalar(String text, SourceLocation location) {
      this(text, location, false);
    }
  }

  /** A JSON array. */
  record Sequence(List<ConfigNode> items, SourceLocation location) implements ConfigNode {}

  /** A JSON object, with its fields in source order. */
  record Mapping(Map<String, ConfigNode> fields, SourceLocation location) implements ConfigNode {
    public static Mapping empty(SourceLocation location) {
      return new Mapping(Map.of(), location);
    }

    /** Returns the descendant at {@code path}, or null if it is absent. */
    public @Nullable ConfigNode get(String... path) {
      ConfigNode node = this;
      for (String key : path) {
        node = node instanceof Mapping parent ? parent.fields.get(key) : null;
      }
      return node;
    }

    /** Returns the text of the scalar at {@code path}, or an empty string if there is none. */
    public String getText(String... path) {
      return get(path) instanceof Scalar value ? value.text() : "";
    }

    public Mapping with(String key, ConfigNode value) {
      var copy = new LinkedHashMap<>(fields);
      copy.put(key, value);
      return new Mapping(copy, location);
    }

    /**
     * Returns a copy with {@code value} at {@code path}, replacing any non-object node along the
     * path.
     */
    public Mapping with(List<String> path, ConfigNode value) {
      String key = path.getFirst();
      if (path.size() == 1) {
        return with(key, value);
      }
      Mapping child = get(key) instanceof Mapping existing ? existing : empty(value.location());
      return with(key, child.with(path.subList(1, path.size()), value));
    }

    public Mapping without(String key) {
      var copy = new LinkedHashMap<>(fields);
      copy.remove(key);
      return new Mapping(copy, location);
    }
  }
}
