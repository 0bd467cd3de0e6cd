package dev.laneway.external;

import static java.util.Objects.requireNonNull;

import dev.laneway.plugin.agent.AgentWorkspaces;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PrivateFiles;
import dev.laneway.support.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An agent's private directories, which isolate it from the operator's home directory and
 * credentials.
 */
final class AgentDirectories {
  /**
   * The environment variable that passes the API key, which keeps it out of files and arguments.
   */
  static final String API_KEY_VARIABLE = "LANEWAY_MODEL_KEY";

  private final Path agentDirectory;
  private final ExternalAgentConfig config;
  private final NetworkSettings network;

  AgentDirectories(Path agentDirectory, ExternalAgentConfig config, NetworkSettings network) {
    this.network = network;
    this.agentDirectory = agentDirectory;
    this.config = config;
  }

  String getAgentId() {
    return String.valueOf(agentDirectory.getFileName());
  }

  Path getHomeDirectory() {
    return agentDirectory.resolve("home");
  }

  /**
   * Returns the session's working directory, creating it unless {@code workspace} is configured.
   */
  Path resolveWorkspace(String sessionKey) throws IOException {
    Path sharedWorkspace = config.workspace();
    if (sharedWorkspace == null) {

      return PrivateFiles.createDirectory(
          AgentWorkspaces.resolveSessionDirectory(agentDirectory, sessionKey));
    }
    if (!Files.isDirectory(sharedWorkspace)) {
      throw new IOException("the workspace " + sharedWorkspace + " is not a directory");
    }
    return sharedWorkspace.toAbsolutePath();
  }

  /** Atomically replaces a file in the home directory, since another process may be reading it. */
  void writeHomeFile(String relativePath, String content) throws IOException {
    Path file = getHomeDirectory().resolve(relativePath);
    Path temporaryFile =
        Files.createTempFile(
            PrivateFiles.createDirectory(requireNonNull(file.getParent())), "new", null);
    Files.writeString(temporaryFile, content);
    Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns the configured command, extended with {@code arguments} and {@code variables}. */
  Command createCommand(Path directory, List<String> arguments, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(network.toEnvironment(config.env().keySet()));
    environment.putAll(variables);
    environment.put("HOME", getHomeDirectory().toString());
    if (config.apiKey() != null) {
      environment.put(API_KEY_VARIABLE, config.apiKey().value());
    }
    config.env().forEach((name, secret) -> environment.put(name, secret.value()));
    return new Command(
        Stream.concat(config.command().stream(), arguments.stream()).toList(),
        directory,
        environment);
  }
}
