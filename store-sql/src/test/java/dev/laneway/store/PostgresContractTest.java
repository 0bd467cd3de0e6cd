package dev.laneway.store;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.store.api.Store;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag("e2e")
final class PostgresContractTest extends StoreContract {
  private static PostgresServer server;

  private final String schema = "Test-" + UUID.randomUUID();

  @BeforeAll
  static void startServer() {
    server = PostgresServer.launch();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Override
  Store openDatabase() {
    return SqlStore.openPostgres(server.getUrl(), schema, "one");
  }
}
