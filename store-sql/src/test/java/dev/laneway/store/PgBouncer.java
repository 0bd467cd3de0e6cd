package dev.laneway.store;

import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.Ports;
import dev.laneway.fakes.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A PgBouncer process on loopback, in front of a {@link PostgresServer}. */
record PgBouncer(Process process, String url) implements AutoCloseable {
  private static final Path DEBIAN_EXECUTABLE = Path.of("/usr/sbin/pgbouncer");

  static PgBouncer launch(Path directory, PostgresServer server, String settings)
      throws IOException {
    int port = Ports.findFreePort();
    Path config =
        Files.writeString(
            directory.resolve("pgbouncer.ini"),
            """
            [databases]
            postgres = host=127.0.0.1 port=%d user=laneway
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            ignore_startup_parameters = extra_float_digits
            %s
            %s
            """
                .formatted(
                    server.getPort(),
                    port,
                    settings,
                    "root".equals(System.getProperty("user.name")) ? "user = nobody" : ""));
    Path log = directory.resolve("pgbouncer.log");
    String executable =
        Files.exists(DEBIAN_EXECUTABLE) ? DEBIAN_EXECUTABLE.toString() : "pgbouncer";
    Process process =
        new ProcessBuilder(executable, config.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await().until(() -> !process.isAlive() || Files.readString(log).contains("process up"));
    if (!process.isAlive()) {
      throw new IOException("pgbouncer exited: " + Files.readString(log));
    }
    return new PgBouncer(process, PostgresServer.formatUrl(port));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
