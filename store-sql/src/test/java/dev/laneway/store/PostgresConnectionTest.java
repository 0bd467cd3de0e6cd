package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.store.api.Store;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which endpoints a gateway and a read-only command accept. */
@Tag("e2e")
final class PostgresConnectionTest {
  private static PostgresServer server;
  private static Path certificate;

  @TempDir Path directory;

  @BeforeAll
  static void startServer() {
    server = PostgresServer.launch();
    certificate = server.enableTls();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private static void assertRejected(String url, String expectedMessage) {
    assertThatThrownBy(() -> SqlStore.openPostgres(url, "laneway", "node").close())
        .hasMessageContaining(expectedMessage);
    assertThatThrownBy(() -> SqlStore.openPostgresReadOnly(url, "laneway").close())
        .hasMessageContaining(expectedMessage);
  }

  private static void assertWritable(String url) {
    try (Store store = SqlStore.openPostgres(url, "laneway", "node")) {
      Samples.runInTransaction(store, tables -> tables.keyValues().put("s", "url", url));
      assertThat(store.<String>read(tables -> tables.keyValues().get("s", "url").orElseThrow()))
          .isEqualTo(url);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "transaction, '', ''",
    "transaction, '', ?prepareThreshold=0",
    "transaction, '', ?prepareThreshold=1",
    "transaction, server_round_robin = 1, ''",
    "transaction, default_pool_size = 1, ''",
    "statement, '', ''"
  })
  void open_transactionPooling_isRejected(String mode, String setting, String query)
      throws IOException {
    try (var pooler = PgBouncer.launch(directory, server, "pool_mode = " + mode + "\n" + setting)) {
      assertRejected(pooler.url() + query, "transaction pooling");
    }
  }

  @Test
  void open_sessionPooling_isAccepted() throws IOException {
    try (var pooler = PgBouncer.launch(directory, server, "pool_mode = session")) {
      assertWritable(pooler.url());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"LATIN1", "SQL_ASCII"})
  void open_otherEncoding_isRejected(String encoding) {
    server.executeQuery(
        "CREATE DATABASE \"%1$s\" ENCODING '%1$s' TEMPLATE template0".formatted(encoding));

    assertRejected(server.getUrl() + "?dbname=" + encoding, "encoding " + encoding + ", but UTF8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&sslmode=require", "&sslmode=verify-ca", "&sslmode=verify-full"})
  void open_rootCertificate_verifiesServer(String mode) {
    assertWritable(server.getUrl() + "?sslrootcert=" + certificate + mode);
    assertRejected(
        server.getUrl() + "?sslrootcert=" + server.createCertificate("other") + mode, "SSL error");
  }

  @Test
  void open_systemRootsAndSelfSignedServer_isRejected() {
    assertRejected(server.getUrl() + "?sslrootcert=system", "PKIX");
  }

  @Test
  void open_firstHostIsReadOnly_connectsToPrimary() {
    try (var readOnly = PostgresServer.launch()) {
      readOnly.executeQuery("ALTER DATABASE postgres SET default_transaction_read_only = on");

      assertWritable(
          "postgresql://laneway@127.0.0.1:%d,127.0.0.1:%d/postgres?target_session_attrs=read-write"
              .formatted(readOnly.getPort(), server.getPort()));
    }
  }
}
