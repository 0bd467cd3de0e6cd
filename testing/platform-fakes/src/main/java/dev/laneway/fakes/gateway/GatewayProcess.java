package dev.laneway.fakes.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.Ports;
import dev.laneway.fakes.process.ProcessTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A gateway process with its own home directory, port and environment. It inherits only {@code
 * PATH} and {@code JAVA_HOME}, and can be killed and restarted on the same state directory.
 */
public final class GatewayProcess implements AutoCloseable {
  public static final String TOKEN = "test-token-0123456789abcdef";
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration ORPHAN_TIMEOUT = Duration.ofSeconds(5);

  private final ObjectMapper mapper =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES, JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .build();
  private final List<String> command;
  private final Path homeDirectory;
  private final int port = Ports.findFreePort();
  private final Map<String, String> environment = new HashMap<>();
  private final JsonNode config = Json.createObject();
  private @Nullable Process process;
  private @Nullable GatewayClient client;

  /** The processes of all starts, as of each start's termination. */
  private ProcessTree processTree = ProcessTree.EMPTY;

  /** The exit code and output of a command. */
  public record CommandResult(int exitCode, String stdout, String stderr) {}

  /**
   * Configures a gateway without starting it.
   *
   * @param command the command line that runs {@code laneway}
   * @param homeDirectory an empty directory
   */
  public GatewayProcess(List<String> command, Path homeDirectory) {
    this.command = command;
    this.homeDirectory = homeDirectory.toAbsolutePath();
    for (String name : List.of("PATH", "JAVA_HOME")) {
      Optional.ofNullable(System.getenv(name)).ifPresent(value -> environment.put(name, value));
    }
    environment.put("HOME", this.homeDirectory.toString());
    environment.put("LANEWAY_STATE_DIR", getStateDirectory().toString());
    configure("{gateway: {port: %d, auth: {token: '%s'}}}".formatted(port, TOKEN));
  }

  /** Configures a gateway that runs on this JVM's class path, with JVM options for fast startup. */
  public static GatewayProcess fromClasspath(Path homeDirectory) {
    return new GatewayProcess(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Djdk.reflect.useNativeAccessorOnly=true",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Dguice_bytecode_gen_option=DISABLED",
            "-cp",
            System.getProperty("java.class.path"),
            "dev.laneway.app.Main"),
        homeDirectory);
  }

  /**
   * Merges {@code json}, which may have unquoted keys and single quotes, into the configuration
   * file.
   */
  public GatewayProcess configure(String json) {
    try {
      mapper.readerForUpdating(config).readValue(json);
      Files.createDirectories(getStateDirectory());
      Files.writeString(getConfigFile(), config.toPrettyString());
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Sets the default agent's model to {@code fake/model} on the OpenAI-compatible server at {@code
   * baseUrl}.
   */
  public GatewayProcess withModel(String baseUrl) {
    return configure(
        """
        {models: {providers: {fake: {baseUrl: '%s', apiKey: 'none'}}},
         agents: {defaults: {model: {primary: 'fake/model'}}}}
        """
            .formatted(baseUrl));
  }

  public GatewayProcess withEnvironmentVariable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Runs {@code laneway gateway} and returns when a client has authenticated. */
  public GatewayProcess start(String... options) {
    var arguments = new ArrayList<>(List.of("gateway"));
    arguments.addAll(List.of(options));
    Process startedProcess =
        startProcess(
            createProcessBuilder(arguments)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(homeDirectory.resolve("gateway.log").toFile())));
    process = startedProcess;
    long deadline = System.nanoTime() + DEFAULT_TIMEOUT.toNanos();
    while (true) {
      try {
        client = connectClient();
        return this;
      } catch (GatewayClient.RequestFailedException e) {
        if (waitForExit(startedProcess, Duration.ofMillis(20))
            || System.nanoTime() - deadline > 0) {
          kill();
          throw new AssertionError("the gateway did not start:\n" + readLog(), e);
        }
      }
    }
  }

  /**
   * Runs a {@code laneway} command to completion, with the same state directory and empty stdin.
   */
  public CommandResult runCommand(String... arguments) {
    return runCommand(DEFAULT_TIMEOUT, arguments);
  }

  /** Runs a command with an explicit {@code timeout}. */
  public CommandResult runCommand(Duration timeout, String... arguments) {
    try {
      Path stdoutFile = Files.createTempFile(homeDirectory, "out", null);
      Path stderrFile = Files.createTempFile(homeDirectory, "err", null);
      Process commandProcess =
          startProcess(
              createProcessBuilder(List.of(arguments))
                  .redirectOutput(stdoutFile.toFile())
                  .redirectError(stderrFile.toFile()));
      commandProcess.getOutputStream().close();
      return new CommandResult(
          awaitExit(commandProcess, timeout),
          Files.readString(stdoutFile),
          Files.readString(stderrFile));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a builder for a {@code laneway} command, for tests that need the process's streams. */
  public ProcessBuilder createProcessBuilder(List<String> arguments) {
    var builder =
        new ProcessBuilder(Stream.concat(command.stream(), arguments.stream()).toList())
            .directory(homeDirectory.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Returns the client that the most recent {@link #start} connected. */
  public GatewayClient getClient() {
    return requireNonNull(client, "not started");
  }

  /** Connects an additional client. */
  public GatewayClient connectClient() {
    return GatewayClient.connect(port, TOKEN);
  }

  /** Sends SIGKILL to the gateway only. Its child processes must exit by themselves. */
  public void kill() {
    if (process != null) {
      processTree = processTree.withRoot(process.toHandle());
      awaitExit(process.destroyForcibly(), DEFAULT_TIMEOUT);
    }
  }

  /** Sends SIGTERM and returns the exit code. */
  public int terminate() {
    processTree = processTree.withRoot(getProcess().toHandle());
    getProcess().destroy();
    return awaitExit(getProcess(), DEFAULT_TIMEOUT);
  }

  public Process getProcess() {
    return requireNonNull(process, "not started");
  }

  /** Returns the combined output of all starts. */
  public String readLog() {
    try {
      return Files.readString(homeDirectory.resolve("gateway.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int getPort() {
    return port;
  }

  public Path getStateDirectory() {
    return homeDirectory.resolve("state");
  }

  public Path getConfigFile() {
    return getStateDirectory().resolve("config.json5");
  }

  /** Kills the gateway, and waits until the descendants of every start have exited. */
  @Override
  public void close() {
    kill();
    // The gateway's supervisors also end the processes that were forked after the snapshot.
    if (!processTree.awaitExit(ORPHAN_TIMEOUT)) {
      processTree.killAll();
    }
  }

  private static Process startProcess(ProcessBuilder builder) {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int awaitExit(Process process, Duration timeout) {
    if (!waitForExit(process, timeout)) {
      ProcessTree.killTree(process);
      throw new AssertionError("the process did not exit within " + timeout);
    }
    return process.exitValue();
  }

  private static boolean waitForExit(Process process, Duration timeout) {
    try {
      return process.waitFor(timeout);
    } catch (InterruptedException e) {
      process.destroyForcibly();
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
