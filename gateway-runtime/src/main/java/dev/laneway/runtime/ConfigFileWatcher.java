package dev.laneway.runtime;

import dev.laneway.runtime.config.ConfigLoader;
import dev.laneway.runtime.config.LoadedConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Detects changes to the configuration files by polling their attributes. Unlike file system
 * events, this works with replaced symlinks and on mounted volumes.
 */
final class ConfigFileWatcher {
  private final ConfigLoader loader;
  private Map<Path, List<Object>> loadedAttributes = Map.of();
  private Map<Path, List<Object>> previousAttributes = Map.of();

  ConfigFileWatcher(ConfigLoader loader) {
    this.loader = loader;
  }

  LoadedConfig load() {
    // Read before loading, so that a concurrent write is detected as a change.
    Map<Path, List<Object>> attributesBeforeLoad = readAllAttributes();
    try {
      return loader.load();
    } finally {
      var merged = new HashMap<>(readAllAttributes());
      merged.putAll(attributesBeforeLoad);
      loadedAttributes = merged;
    }
  }

  /**
   * Returns true if the files differ from the loaded ones and are unchanged since the previous
   * call.
   */
  boolean hasStableChange() {
    Map<Path, List<Object>> currentAttributes = readAllAttributes();
    boolean stable = currentAttributes.equals(previousAttributes);
    previousAttributes = currentAttributes;
    return stable && !currentAttributes.equals(loadedAttributes);
  }

  /** Marks the files as not loaded, so that {@link #hasStableChange} reports them again. */
  void invalidate() {
    loadedAttributes = Map.of();
  }

  private Map<Path, List<Object>> readAllAttributes() {
    return loader.getReferencedFiles().stream()
        .collect(Collectors.toMap(file -> file, ConfigFileWatcher::readAttributes));
  }

  private static List<Object> readAttributes(Path file) {
    if (!Files.exists(file)) {
      return List.of();
    }
    try {
      var attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return List.of(
          attributes.lastModifiedTime(),
          attributes.size(),
          String.valueOf(attributes.fileKey()),
          Files.isReadable(file));
    } catch (IOException e) {
      return List.of();
    }
  }
}
