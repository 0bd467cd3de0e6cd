package dev.laneway.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.gateway.GatewayProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Installs the built archives outside the checkout. */
final class Archives {
  private Archives() {}

  /** Installs the archive with a bundled runtime, and clears {@code JAVA_HOME}. */
  static GatewayProcess installWithRuntime(Path directory)
      throws IOException, InterruptedException {
    return installArchive("laneway-*-*-*.tar.gz", directory)
        .withEnvironmentVariable("JAVA_HOME", "");
  }

  static GatewayProcess installPortable(Path directory) throws IOException, InterruptedException {
    return installArchive("laneway-*-portable.tar.gz", directory)
        .withEnvironmentVariable("JAVA_HOME", System.getProperty("java.home"));
  }

  /**
   * Extracts the archive that matches {@code glob} and creates a symbolic link to its launcher, as
   * in docs/install.md.
   */
  private static GatewayProcess installArchive(String glob, Path directory)
      throws IOException, InterruptedException {
    Path installDirectory = Files.createDirectories(directory.resolve("opt/lane way"));
    try (DirectoryStream<Path> archives = Files.newDirectoryStream(Path.of("target"), glob)) {
      runCommand(
          "tar",
          "-xzf",
          archives.iterator().next().toString(),
          "--strip-components=1",
          "-C",
          installDirectory.toString());
    }
    Path link =
        Files.createSymbolicLink(
            directory.resolve("laneway"), installDirectory.resolve("bin/laneway"));
    return new GatewayProcess(List.of(link.toString()), directory.resolve("home"));
  }

  static void runCommand(String... command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
