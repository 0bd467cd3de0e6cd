package dev.laneway.benchmarks.cluster;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A PostgreSQL server, a fake model and the gateway processes that share them. */
final class BenchmarkCluster implements AutoCloseable {
  final PostgresServer database = PostgresServer.launch();
  final FakeModel model = FakeModel.start();
  final List<GatewayProcess> gateways = new CopyOnWriteArrayList<>();
  private final String launcher;
  private final int maxConcurrent;
  private final Path home =
      Files.createTempDirectory(Files.createDirectories(Path.of("target")), "cluster")
          .toAbsolutePath();

  BenchmarkCluster(String[] arguments, int maxConcurrent) throws IOException {
    this.launcher =
        Path.of(arguments.length == 0 ? "laneway" : arguments[0]).toAbsolutePath().toString();
    this.maxConcurrent = maxConcurrent;
  }

  /** Starts another gateway, named {@code node<index>}. */
  GatewayProcess addNode() throws IOException {
    String name = "node" + gateways.size();
    GatewayProcess gateway =
        new GatewayProcess(List.of(launcher), Files.createDirectory(home.resolve(name)))
            .withModel(model.getBaseUrl())
            .configure(
                "{storage: {url: '%s', node: '%s'}, agents: {defaults: {maxConcurrent: %d}}}"
                    .formatted(database.getUrl(), name, maxConcurrent))
            .start();
    gateways.add(gateway);
    return gateway;
  }

  long queryCount(String query) {
    return Long.parseLong(database.executeQuery(query).getFirst());
  }

  @Override
  public void close() {
    gateways.forEach(GatewayProcess::close);
    model.close();
    database.close();
  }
}
