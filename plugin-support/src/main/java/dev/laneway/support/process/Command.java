package dev.laneway.support.process;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The specification of a child process. The arguments are not interpreted by a shell.
 *
 * @param arguments the executable, as a path or a name on the {@code PATH}, followed by its
 *     arguments
 * @param environment the variables to set; only {@code PATH}, the locale, the time zone and system
 *     directories are inherited
 */
public record Command(List<String> arguments, Path directory, Map<String, String> environment) {
  private static final List<String> INHERITED_VARIABLES =
      List.of("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "SystemRoot");

  public Command {
    if (arguments.isEmpty() || arguments.getFirst().isBlank()) {
      throw new IllegalArgumentException("the command must start with a non-blank executable");
    }
    arguments = List.copyOf(arguments);
    environment = Map.copyOf(environment);
  }

  /** Resolves the executable, or returns empty if it is not found. */
  public Optional<Path> locate() {
    return locate(arguments.getFirst(), buildEnvironment().getOrDefault("PATH", ""));
  }

  static Optional<Path> locate(String executable, String searchPath) {
    Stream<Path> candidates =
        executable.contains(File.separator)
            ? Stream.of(Path.of(executable))
            : Arrays.stream(searchPath.split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, executable));
    return candidates
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .map(Path::toAbsolutePath)
        .findFirst();
  }

  Map<String, String> buildEnvironment() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.keySet().retainAll(INHERITED_VARIABLES);
    variables.putAll(environment);
    return variables;
  }

  /** Returns only the executable, because arguments and variables may contain secrets. */
  @Override
  public String toString() {
    return arguments.getFirst();
  }
}
