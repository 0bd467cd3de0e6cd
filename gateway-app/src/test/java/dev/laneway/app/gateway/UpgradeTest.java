package dev.laneway.app.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.app.CliRunner;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.load.DatabaseReader;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.store.SqlStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Upgrades from format 2, and to a later format. The format 2 build wrote both fixtures, which are
 * never changed: its gateway was killed during a run, with another message queued.
 */
@Tag("e2e")
@Timeout(180)
final class UpgradeTest {
  private static PostgresServer postgres;
  private GatewayProcess gateway;
  private CliRunner cli;

  @BeforeAll
  static void startPostgres() {
    postgres = PostgresServer.launch();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @BeforeEach
  void createGateway(@TempDir Path home) {
    gateway = GatewayProcess.fromClasspath(home);
    cli = new CliRunner(gateway);
  }

  @AfterEach
  void stopGateway() {
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void start_format2Database_keepsUsageAndResumesWork(boolean usesPostgres) throws Exception {
    if (usesPostgres) {
      loadPostgresFixture();
    } else {
      loadSqliteFixture();
    }
    try (var model = FakeModel.start();
        var _ = new CliRunner(gateway.withModel(model.getBaseUrl())).startGateway();
        GatewayClient client = gateway.connectClient()) {
      JsonNode usage =
          cli.runAsJson(
              "usage",
              "--by",
              "sender,model,day",
              "--since",
              "2027-01-07",
              "--until",
              "2027-01-07");
      assertThat(usage.path("rows")).hasSize(3);
      assertThat(usage.at("/rows/0").toString())
          .contains(
              "telegram:7",
              "\"model\":\"unknown\"",
              "\"inputTokens\":10,\"outputTokens\":5",
              "\"cost\":null");
      for (String rollupGrouping : List.of("sender", "day")) {
        assertThat(
                cli.runAsJson(
                        "usage",
                        "--by",
                        rollupGrouping,
                        "--since",
                        "2027-01-01",
                        "--until",
                        "2027-01-31")
                    .path("total"))
            .isEqualTo(usage.path("total"));
      }

      ModelCall resumed = model.awaitNextCall();
      assertThat(resumed.getMessages())
          .extracting(ModelCall.RequestMessage::role)
          .containsExactly("user", "assistant", "user");
      resumed.sendAnswer("resumed");
      model.awaitNextCall().sendAnswer("at last");
      assertThat(client.awaitTerminalEvent("run-waiting").toString()).contains("at last");
      assertThat(cli.runSuccessfully("why", "hello")).contains("hello, né? 😀");
    }
  }

  @Test
  void start_olderSqliteFormat_writesRestorableBackup() throws Exception {
    loadSqliteFixture();
    Path backup =
        Files.writeString(
            gateway.getStateDirectory().resolve("before-upgrade-format-2.db"), "stale");
    SqlStore.openSqlite(gateway.getStateDirectory().resolve("laneway.db")).close();

    cli.runSuccessfully("restore", backup.toString());
    var database = new DatabaseReader(gateway.getStateDirectory());
    assertThat(database.queryValue("SELECT MAX(version) FROM laneway_format")).isEqualTo("2");
    assertThat(database.queryValue("SELECT COUNT(*) FROM messages")).isEqualTo("5");
  }

  @Test
  void start_backupFails_doesNotMigrate() throws Exception {
    loadSqliteFixture();
    Files.createDirectories(
        gateway.getStateDirectory().resolve("before-upgrade-format-2.db/occupied"));

    assertThatThrownBy(cli::startGateway)
        .hasMessageContaining("was not migrated from format 2, because its backup");
    assertThat(
            new DatabaseReader(gateway.getStateDirectory())
                .queryValue("SELECT MAX(version) FROM laneway_format"))
        .isEqualTo("2");
  }

  @Test
  void start_nodeWithoutFormatCheckIsConnected_doesNotMigrate() throws Exception {
    loadPostgresFixture();
    try (Connection oldNode = connectToPostgres();
        Statement statement = oldNode.createStatement()) {
      statement.execute(
          "SET application_name TO 'laneway old-node'; SELECT"
              + " pg_advisory_lock_shared(hashtextextended('laneway/nodes', 0))");

      assertThatThrownBy(cli::startGateway)
          .hasMessageContaining("nodes of an older Laneway are using it: old-node");
    }
    assertThat(postgres.executeQuery("SELECT MAX(version) FROM laneway.laneway_format"))
        .containsExactly("2");
  }

  @Test
  void gateway_anotherNodeMigrates_exitsWithReason() throws Exception {
    gateway
        .configure("{storage: {url: '%s', schema: 'future'}}".formatted(postgres.getUrl()))
        .start();
    postgres.executeQuery("INSERT INTO future.laneway_format VALUES (99)");

    assertThat(gateway.getProcess().waitFor()).isEqualTo(1);
    assertThat(gateway.readLog())
        .contains("has format 99, from a newer Laneway", "Stopped")
        .doesNotContain("\tat ");
  }

  private void loadSqliteFixture() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("/formats/format-2.db")) {
      Files.copy(fixture, gateway.getStateDirectory().resolve("laneway.db"));
    }
  }

  private void loadPostgresFixture() throws IOException, SQLException {
    try (InputStream fixture = getClass().getResourceAsStream("/formats/format-2.sql");
        Connection connection = connectToPostgres();
        Statement statement = connection.createStatement()) {
      statement.execute(
          "DROP SCHEMA IF EXISTS laneway CASCADE;"
              + new String(fixture.readAllBytes(), StandardCharsets.UTF_8));
    }
    gateway.configure("{storage: {url: '%s'}}".formatted(postgres.getUrl()));
  }

  private static Connection connectToPostgres() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=laneway");
  }
}
