package dev.laneway.app.faults;

import static dev.laneway.app.faults.GatewayFixture.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.ModelCall;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A gateway process whose database is unwritable, locked or corrupt. */
@Tag("e2e")
@Timeout(180)
final class DatabaseFaultsTest {
  private GatewayFixture fixture;
  private GatewayProcess gateway;
  private Path database;

  @BeforeEach
  void startGateway(@TempDir Path home) {
    fixture = new GatewayFixture(home);
    gateway = fixture.gateway.start();
    database = gateway.getStateDirectory().resolve("laneway.db");
    fixture.sendTelegramMessage(1, "before");
    fixture.awaitSentText(1, "re before");
    waitUntil(() -> assertThat(fixture.database.countUnfinished()).isZero());
  }

  @AfterEach
  void stopGateway() {
    fixture.close();
  }

  @Test
  void write_diskFull_acknowledgesNothingAndRecovers() throws Exception {
    // The log file stays below this limit, and the write-ahead log already exceeds it.
    assertRecoversFrom(
        () -> {
          fixture.limitFileSize("65536");
          return () -> fixture.limitFileSize("unlimited");
        },
        "cannot be read or written|the disk is full");
  }

  @Test
  void write_databaseLocked_acknowledgesNothingAndRecovers() throws Exception {
    assertRecoversFrom(
        () -> {
          Connection lockingConnection = DriverManager.getConnection("jdbc:sqlite:" + database);
          try (Statement statement = lockingConnection.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
          }
          return lockingConnection;
        },
        "is locked by another program");
  }

  @Test
  void start_corruptDatabase_failsUntilBackupIsRestored() throws Exception {
    gateway.terminate();
    Path backup = Files.copy(database, database.resolveSibling("backup"));
    try (var file = new RandomAccessFile(database.toFile(), "rw")) {
      byte[] garbage = new byte[(int) file.length() / 2];
      Arrays.fill(garbage, (byte) 0x55);
      file.seek(garbage.length);
      file.write(garbage);
    }
    fixture.sendTelegramMessage(1, "meanwhile");

    GatewayProcess.CommandResult failedStart = gateway.runCommand("gateway");

    assertThat(failedStart.exitCode()).isNotZero();
    assertThat(failedStart.stderr()).contains("is corrupt").doesNotContain("\tat ");
    Files.copy(backup, database, StandardCopyOption.REPLACE_EXISTING);
    gateway.start();
    waitUntil(
        () -> assertThat(fixture.listSentTexts(1)).containsExactly("re before", "re meanwhile"));
  }

  /**
   * Injects {@code fault} while a run commits its answer and while web chat and Telegram messages
   * arrive.
   */
  private void assertRecoversFrom(Callable<AutoCloseable> fault, String expectedLogPattern)
      throws Exception {
    fixture.model.holdCalls();
    fixture.sendTelegramMessage(2, "running");
    ModelCall running = fixture.model.awaitNextCall();
    fixture.enableEcho();

    try (var _ = fault.call()) {
      running.sendAnswer("never stored");
      fixture.sendTelegramMessage(3, "during");
      assertThatThrownBy(() -> gateway.getClient().sendMessage("main", "refused", "key"))
          .hasMessageContaining("UNAVAILABLE");
      assertThat(gateway.readLog()).containsPattern(expectedLogPattern);
      assertThat(fixture.httpGet("/readyz", Map.of()).status()).isEqualTo(503);
      assertThat(fixture.httpGet("/healthz", Map.of()).status()).isEqualTo(200);
      assertThat(fixture.telegram.getUnconfirmedUpdates().toString()).contains("during");
    }

    assertThat(
            gateway
                .getClient()
                .awaitTerminalEvent(gateway.getClient().sendMessage("main", "again", "key"))
                .toString())
        .contains("re again");
    waitUntil(() -> {
      assertThat(fixture.listSentTexts(2)).containsExactly("re running");
      assertThat(fixture.listSentTexts(3)).containsExactly("re during");
    });
    assertThat(fixture.httpGet("/readyz", Map.of()).status()).isEqualTo(200);
    assertThat(fixture.database.queryRows("SELECT body, outcome FROM messages"))
        .containsExactlyInAnyOrder(
            List.of("before", "answered"),
            List.of("running", "answered"),
            List.of("during", "answered"),
            List.of("again", "answered"));
  }
}
