package dev.laneway.whatsappweb;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Json;
import dev.laneway.support.PrivateFiles;
import dev.laneway.support.process.Command;
import dev.laneway.support.process.ProcessCalls;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Installs the sidecar's sources, and with npm the Baileys version that its {@code package.json}
 * pins. Each version has its own directory, which is complete if it exists.
 */
final class SidecarInstaller {
  private static final int MIN_NODE_VERSION = 26;
  private static final Pattern NODE_VERSION = Pattern.compile("v(\\d{1,4})\\.\\S+");
  private static final Pattern NPM_VARIABLE =
      Pattern.compile("(?i)npm_config_.*|HOME|USERPROFILE|APPDATA|NODE_EXTRA_CA_CERTS");
  private static final Duration COMMAND_TIMEOUT = Duration.ofMinutes(10);
  private static final List<String> SOURCE_FILES =
      List.of("connection.ts", "inbound.ts", "key-store.ts", "main.ts", "outbound.ts", "rpc.ts");
  private static final String MANIFEST_FILE = "package.json";
  private static final String NODE_REMEDIATION =
      "Install Node.js %d or later, with npm, from https://nodejs.org/en/download, or set channels.whatsappWeb.nodePath."
          .formatted(MIN_NODE_VERSION);

  private final String nodePath;
  private final Path directory;
  private final NetworkSettings network;

  SidecarInstaller(String nodePath, Path directory, NetworkSettings network) {
    this.nodePath = nodePath;
    this.directory = directory.toAbsolutePath();
    this.network = network;
  }

  static String getBaileysVersion() {
    return Json.parseOrMissing(readResource(MANIFEST_FILE)).at("/dependencies/baileys").asText();
  }

  boolean isInstalled() {
    return Files.isDirectory(getVersionDirectory());
  }

  /** Installs whatever is missing, and returns the command that starts the sidecar. */
  Command installSidecar() throws ConnectionProblem, InterruptedException {
    Path node = locateNode();
    try {
      if (!isInstalled()) {
        installBaileys(node);
      }
      for (String name : SOURCE_FILES) {
        updateSourceFile(name);
      }
    } catch (IOException e) {
      throw new ConnectionProblem(
          "cannot install Baileys %s in %s: %s"
              .formatted(getBaileysVersion(), directory, e.getMessage()),
          "Check that the directory is writable and that npm can reach its registry.");
    }
    return new Command(
        List.of(node.toString(), "main.ts"),
        getVersionDirectory(),
        network.toEnvironment(Set.of()));
  }

  Finding diagnoseInstallation() throws InterruptedException {
    try {
      locateNode();
    } catch (ConnectionProblem problem) {
      return Finding.error(problem.getMessage(), problem.getRemediation());
    }
    return isInstalled()
        ? Finding.ok("Node.js and Baileys " + getBaileysVersion() + " are installed")
        : Finding.warning(
            "Baileys " + getBaileysVersion() + " is not installed",
            "Run `laneway channels login whatsappWeb`.");
  }

  /** Creates an owner-only file for an upload. The caller deletes it. */
  Path createUploadFile() throws IOException {
    return Files.createTempFile(PrivateFiles.createDirectory(directory), "upload", null);
  }

  private Path getVersionDirectory() {
    return directory.resolve("baileys-" + getBaileysVersion());
  }

  private Path locateNode() throws ConnectionProblem, InterruptedException {
    var command =
        new Command(List.of(nodePath, "--version"), Path.of("").toAbsolutePath(), Map.of());
    Path node =
        command
            .locate()
            .orElseThrow(() ->
                new ConnectionProblem(
                    "Node.js was not found as \"" + nodePath + "\"", NODE_REMEDIATION));
    try {
      String version = ProcessCalls.runCommand(command, COMMAND_TIMEOUT).strip();
      Matcher matcher = NODE_VERSION.matcher(version);
      if (matcher.matches() && Integer.parseInt(matcher.group(1)) >= MIN_NODE_VERSION) {
        return node;
      }
      throw new ConnectionProblem(
          node + " has the unsupported version " + version, NODE_REMEDIATION);
    } catch (IOException e) {
      throw new ConnectionProblem("cannot run Node.js: " + e.getMessage(), NODE_REMEDIATION);
    }
  }

  private void installBaileys(Path node)
      throws IOException, InterruptedException, ConnectionProblem {
    Map<String, String> environment = new HashMap<>(System.getenv());
    environment.keySet().removeIf(name -> !NPM_VARIABLE.matcher(name).matches());
    environment.putAll(network.toEnvironment(Set.of()));
    environment.put(
        "PATH", node.getParent() + File.pathSeparator + System.getenv().getOrDefault("PATH", ""));
    Path stagingDirectory =
        Files.createTempDirectory(PrivateFiles.createDirectory(directory), "staging");
    try {
      var npm =
          new Command(
              List.of(
                  File.separatorChar == '\\' ? "npm.cmd" : "npm",
                  "install",
                  "--ignore-scripts",
                  "--no-audit",
                  "--no-fund",
                  "--no-update-notifier"),
              stagingDirectory,
              environment);
      if (npm.locate().isEmpty()) {
        throw new ConnectionProblem("npm was not found", NODE_REMEDIATION);
      }
      Files.write(stagingDirectory.resolve(MANIFEST_FILE), readResource(MANIFEST_FILE));
      ProcessCalls.runCommand(npm, COMMAND_TIMEOUT);
      Files.move(stagingDirectory, getVersionDirectory(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // Another account or process may have completed the same installation.
      if (!isInstalled()) {
        throw e;
      }
    } finally {
      deleteRecursively(stagingDirectory);
    }
  }

  private void updateSourceFile(String name) throws IOException {
    Path file = getVersionDirectory().resolve(name);
    byte[] source = readResource(name);
    if (!Files.exists(file) || !Arrays.equals(Files.readAllBytes(file), source)) {
      Path temporaryFile =
          Files.write(Files.createTempFile(getVersionDirectory(), name, null), source);
      Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static void deleteRecursively(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> paths = Files.walk(root)) {
        for (Path path : paths.toList().reversed()) {
          Files.delete(path);
        }
      }
    }
  }

  private static byte[] readResource(String name) {
    try (InputStream input = SidecarInstaller.class.getResourceAsStream("sidecar/" + name)) {
      return requireNonNull(input, name).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
