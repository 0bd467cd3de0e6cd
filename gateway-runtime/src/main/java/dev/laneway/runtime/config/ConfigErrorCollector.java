package dev.laneway.runtime.config;

import dev.laneway.config.binding.ConfigBinder;
import dev.laneway.config.source.ConfigDiagnostic;
import dev.laneway.config.source.ConfigException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Collects the errors of all validation stages, by repeating a load and skipping each key that has
 * failed.
 */
final class ConfigErrorCollector {
  private static final int MAX_ATTEMPTS = 100;
  private static final Pattern LAST_SEGMENT = Pattern.compile("(^|\\.)[^.\\[]*$|\\[\\d+]$");

  private final Set<String> skippedPaths = new HashSet<>();
  private final List<ConfigDiagnostic> errors = new ArrayList<>();

  private ConfigErrorCollector() {}

  /**
   * Returns the errors of {@code load}.
   *
   * @param load receives the paths to skip, and throws a {@link ConfigException} if others are
   *     invalid
   */
  static List<ConfigDiagnostic> collectErrors(Consumer<Set<String>> load) {
    var collector = new ConfigErrorCollector();
    boolean hasProgress = true;
    for (int attempt = 0; hasProgress && attempt < MAX_ATTEMPTS; attempt++) {
      try {
        load.accept(Set.copyOf(collector.skippedPaths));
        hasProgress = false;
      } catch (ConfigException e) {
        hasProgress = collector.addErrors(e.getDiagnostics());
      }
    }
    return collector.errors;
  }

  /** Returns true if a further path is skipped. */
  private boolean addErrors(List<ConfigDiagnostic> diagnostics) {
    diagnostics.stream().filter(diagnostic -> !isCausedBySkipping(diagnostic)).forEach(errors::add);
    List<String> paths =
        diagnostics.stream()
            .map(diagnostic -> findPathToSkip(diagnostic.key()))
            .filter(path -> !path.isEmpty())
            .toList();
    return skippedPaths.addAll(paths);
  }

  /**
   * Returns {@code key} or, if skipping it has not helped, its nearest ancestor that is not
   * skipped.
   */
  private String findPathToSkip(String key) {
    int suffixIndex = key.indexOf(ConfigBinder.SKIPPED_SUFFIX);
    String path = suffixIndex < 0 ? key : key.substring(0, suffixIndex);
    while (skippedPaths.contains(path)) {
      String parent = LAST_SEGMENT.matcher(path).replaceFirst("");
      path = parent.equals(path) ? "" : parent;
    }
    return path;
  }

  /**
   * An error that names a skipped key, such as a provider or a required sibling, is not the file's.
   */
  private boolean isCausedBySkipping(ConfigDiagnostic diagnostic) {
    String key = diagnostic.key();
    return key.contains(ConfigBinder.SKIPPED_SUFFIX)
        || skippedPaths.stream()
            .anyMatch(path -> {
              String name = path.substring(path.lastIndexOf('.') + 1);
              boolean isReferenced =
                  path.startsWith(key + ".") || path.equals("models.providers." + name);
              return path.equals(key)
                  || (isReferenced
                      && Pattern.compile("\\b" + Pattern.quote(name) + "\\b")
                          .matcher(diagnostic.message())
                          .find())
                  || (path.matches("agents\\.list\\[\\d+]")
                      && key.matches("bindings\\[\\d+]\\.agentId"));
            });
  }
}
