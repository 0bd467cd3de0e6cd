package dev.laneway.fakes.process;

import java.nio.file.Path;

/**
 * The locations of the programs that {@code .ci/install-tools} installs, for a top-level module.
 */
public final class E2eTools {
  public static final Path DIRECTORY = Path.of("../target/e2e-tools").toAbsolutePath().normalize();
  public static final Path NODE = DIRECTORY.resolve("node/bin/node");
  public static final Path NODE_MODULES = DIRECTORY.resolve("npm/node_modules");

  /** A {@code PATH} with only Node.js and the system's programs. */
  public static final String SEARCH_PATH = NODE.getParent() + ":/usr/bin:/bin";

  private E2eTools() {}

  public static Path resolveNpmExecutable(String name) {
    return NODE_MODULES.resolve(".bin").resolve(name);
  }
}
