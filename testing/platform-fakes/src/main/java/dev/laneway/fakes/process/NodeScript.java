package dev.laneway.fakes.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs an ES module with the npm packages that {@code .ci/install-tools} installs. */
public final class NodeScript {

  private static final int TIMEOUT_SECONDS = 90;

  private NodeScript() {}

  /** Returns a builder for a process whose only environment variables are {@code environment}. */
  public static ProcessBuilder createProcessBuilder(
      String script, Map<String, String> environment) {
    var builder =
        new ProcessBuilder(
                E2eTools.NODE.toString(), "--no-warnings", "--input-type=module", "--eval", script)
            .directory(E2eTools.DIRECTORY.resolve("npm").toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /**
   * Runs {@code script} with {@code home} as its home directory, and returns its output and error
   * lines.
   */
  public static List<String> runScript(String script, Path home, Map<String, String> environment)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile(home, "node", ".log");
    ProcessBuilder builder =
        createProcessBuilder(script, environment)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().put("HOME", home.toString());
    Process process = builder.start();
    try {
      if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new AssertionError(
            "the script timed out after " + TIMEOUT_SECONDS + " s: " + Files.readString(output));
      }
    } finally {
      ProcessTree.killTree(process);
    }
    return Files.readAllLines(output);
  }
}
