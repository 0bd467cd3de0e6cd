package dev.laneway.config.source;

import static java.util.Objects.requireNonNull;

import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;

/** Parses a configuration file, and recursively expands its {@code $include} keys. */
public final class IncludeResolver {
  public static final String KEY = "$include";
  private static final int MAX_DEPTH = 10;
  private static final int MAX_FILES = 1000;

  private final Path rootDirectory;
  private final Consumer<Path> onRead;
  private int filesRead;

  private IncludeResolver(Path rootDirectory, Consumer<Path> onRead) {
    this.rootDirectory = rootDirectory;
    this.onRead = onRead;
  }

  /**
   * Returns the expanded root object of {@code file}.
   *
   * @param onRead called with each file before it is read, even if it does not exist
   */
  public static Mapping read(Path file, Consumer<Path> onRead) {
    ConfigNode root =
        new IncludeResolver(requireNonNull(file.getParent()), onRead).readFile(file, 0);
    if (root instanceof Mapping fields) {
      return fields;
    }
    throw new ConfigException(root.location(), "", "the file must contain one object: { ... }");
  }

  private ConfigNode readFile(Path file, int depth) {
    onRead.accept(file);
    return expandIncludes(Json5Parser.read(file), file, depth);
  }

  private ConfigNode expandIncludes(ConfigNode node, Path file, int depth) {
    return switch (node) {
      case Scalar text -> text;
      case Sequence(var items, var location) ->
          new Sequence(
              items.stream().map(item -> expandIncludes(item, file, depth)).toList(), location);
      case Mapping(var fields, var location) -> {
        var localFields = new LinkedHashMap<String, ConfigNode>();
        fields.forEach((key, value) -> localFields.put(key, expandIncludes(value, file, depth)));
        ConfigNode includes = localFields.remove(KEY);
        var parts = new ArrayList<ConfigNode>();
        if (includes != null) {
          for (ConfigNode name :
              includes instanceof Sequence list ? list.items() : List.of(includes)) {
            parts.add(readFile(resolveTarget(name, file, depth), depth + 1));
          }
        }
        if (parts.isEmpty() || !localFields.isEmpty()) {
          parts.add(new Mapping(localFields, location));
        }
        yield parts.stream().reduce(IncludeResolver::merge).orElseThrow();
      }
    };
  }

  private Path resolveTarget(ConfigNode name, Path includingFile, int depth) {
    if (!(name instanceof Scalar(String path, _, _))) {
      throw new ConfigException(name.location(), KEY, "must be a path or a list of paths");
    }
    Path target = ConfigFileReader.resolvePath(requireNonNull(includingFile.getParent()), path);
    if (!target.startsWith(rootDirectory)) {
      throw new ConfigException(name.location(), KEY, target + " is outside " + rootDirectory);
    }
    if (!Files.exists(target)) {
      onRead.accept(target);
      throw new ConfigException(name.location(), KEY, target + " does not exist");
    }
    if (depth == MAX_DEPTH || ++filesRead > MAX_FILES) {
      throw new ConfigException(
          name.location(),
          KEY,
          "more than %d levels or %d files; does a file include itself?"
              .formatted(MAX_DEPTH, MAX_FILES));
    }
    return target;
  }

  /** Merges two objects recursively. For any other pair, {@code later} replaces {@code earlier}. */
  private static ConfigNode merge(ConfigNode earlier, ConfigNode later) {
    if (earlier instanceof Mapping first && later instanceof Mapping second) {
      var merged = new LinkedHashMap<>(first.fields());
      second.fields().forEach((key, value) -> merged.merge(key, value, IncludeResolver::merge));
      return new Mapping(merged, second.location());
    }
    return later;
  }
}
