package dev.laneway.fakes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A private PostgreSQL server on loopback, run from the binaries that {@code pg_config} reports.
 */
public final class PostgresServer implements AutoCloseable {
  private final Path directory;
  private final Path binDirectory;
  private final int port;

  private PostgresServer() throws IOException {
    directory = Files.createTempDirectory("laneway-postgres");
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
    binDirectory = Path.of(runCommand(List.of("pg_config", "--bindir")).strip());
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    if (isRoot()) {
      runCommand(List.of("chown", "nobody", directory.toString()));
    }
    runServerCommand(
        "initdb",
        "--username=laneway",
        "--auth=trust",
        "--encoding=UTF8",
        "--locale=C",
        "--no-sync");
  }

  public static PostgresServer launch() {
    try {
      var server = new PostgresServer();
      server.start();
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException("PostgreSQL is needed, with pg_config on the PATH", e);
    }
  }

  public int getPort() {
    return port;
  }

  public String getUrl() {
    return formatUrl(port);
  }

  /** Returns the URL of a server, or of a {@link TcpRelay}, on the loopback {@code port}. */
  public static String formatUrl(int port) {
    return "postgresql://laneway@127.0.0.1:" + port + "/postgres";
  }

  public void start() {
    String options = "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories=";
    runServerCommand(
        "pg_ctl",
        "start",
        "--wait",
        "--log",
        directory.resolve("log").toString(),
        "--options",
        options);
  }

  /** Stops the server without a checkpoint, so the next start runs crash recovery. */
  public void stop() {
    runServerCommand("pg_ctl", "stop", "--wait", "--mode=immediate");
  }

  /** Executes {@code sql} and returns the rows, with columns separated by {@code |}. */
  public List<String> executeQuery(String sql) {
    return runCommand(
            List.of(
                binDirectory.resolve("psql").toString(),
                "-XAtq",
                "-v",
                "ON_ERROR_STOP=1",
                "-c",
                sql,
                getUrl()))
        .lines()
        .toList();
  }

  /** Restarts the server with TLS, and returns its self-signed certificate for 127.0.0.1. */
  public Path enableTls() {
    Path certificate = createCertificate("data/server");
    if (isRoot()) {
      runCommand(List.of("chown", "nobody", "data/server.key"));
    }
    executeQuery("ALTER SYSTEM SET ssl = on");
    stop();
    start();
    return certificate;
  }

  /** Creates {@code name}.key and the self-signed {@code name}.crt, and returns the latter. */
  public Path createCertificate(String name) {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj"
            + " /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -keyout %1$s.key -out %1$s.crt"
                .formatted(name);
    runCommand(List.of(command.split(" ")));
    return directory.resolve(name + ".crt");
  }

  /** Returns the CPU time of the server's running processes. */
  public Duration getCpuTime() throws IOException {
    String pid = Files.readAllLines(directory.resolve("data/postmaster.pid")).getFirst();
    return ProcessHandle.of(Long.parseLong(pid))
        .orElseThrow()
        .descendants()
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }

  public String readLog() {
    return runCommand(List.of("cat", directory.resolve("log").toString()));
  }

  /**
   * Runs a server command, as {@code nobody} if the current user is root, which PostgreSQL rejects.
   */
  private void runServerCommand(String name, String... arguments) {
    var command =
        new ArrayList<>(isRoot() ? List.of("runuser", "-u", "nobody", "--") : List.<String>of());
    command.addAll(
        List.of(
            binDirectory.resolve(name).toString(),
            "--pgdata",
            directory.resolve("data").toString()));
    command.addAll(List.of(arguments));
    runCommand(command);
  }

  private static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  private String runCommand(List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(command + " failed: " + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (Files.exists(directory.resolve("data/postmaster.pid"))) {
      stop();
    }
    runCommand(List.of("rm", "-r", directory.toString()));
  }
}
