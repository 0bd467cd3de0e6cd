package dev.laneway.store;

import static dev.laneway.store.Samples.runInTransaction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SqliteTest {
  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void resolveFile() {
    file = directory.resolve("laneway.db");
  }

  private Connection executeExternally(String sql) throws SQLException {
    Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }

  private static void putValue(Store store, String value) {
    runInTransaction(store, tables -> tables.keyValues().put("s", "k", value));
  }

  private static String getValue(Store store) {
    return store.read(tables -> tables.keyValues().get("s", "k").orElse(""));
  }

  private static void runOnWriteConnection(Store store, Consumer<SqlConnection> action) {
    runInTransaction(store, tables -> action.accept(((SqlTables) tables).connection()));
  }

  private void assertRejectedAndUnmodified(String cause) throws IOException {
    byte[] originalContent = Files.readAllBytes(file);
    assertThatThrownBy(() -> SqlStore.openSqlite(file))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining(cause);
    assertThatThrownBy(() -> SqlStore.openSqliteReadOnly(file)).hasMessageContaining(cause);
    assertThat(file).hasBinaryContent(originalContent);
  }

  @Test
  void compact_afterSessionDeletion_leavesNoTermInFile() throws Exception {
    try (Store store = SqlStore.openSqlite(file)) {
      runInTransaction(
          store,
          tables -> {
            for (String text : List.of("zebrafish", "retained")) {
              tables
                  .sessions()
                  .insert(Samples.createSession(text.substring(0, 1), Samples.NOW).withTitle(text));
              long number =
                  tables
                      .messages()
                      .insert(
                          Samples.createMessage(text.substring(0, 1), text.substring(0, 1))
                              .with(MessageContent.of(text)));
              tables
                  .messages()
                  .updateState(
                      tables
                          .messages()
                          .find(number)
                          .orElseThrow()
                          .with(
                              ProcessingState.initial(Phase.QUEUED)
                                  .withOutcome(
                                      OutcomeRecord.of(Outcome.ANSWERED, ""),
                                      Samples.NOW,
                                      number)));
            }
            tables.textIndex().indexPending();
          });
      runInTransaction(
          store,
          tables -> {
            tables.retention().deleteSession("z", Samples.NOW, 9);
            tables.textIndex().indexPending();
          });
      runInTransaction(store, tables -> tables.textIndex().compact());
    }
    executeExternally("VACUUM").close();
    assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
        .contains("retained")
        .doesNotContain("ebrafish");
  }

  @Test
  void openSqlite_enablesWalAndFullSync() {
    try (Store store = SqlStore.openSqlite(file)) {
      runOnWriteConnection(
          store,
          connection -> {
            assertThat(
                    connection.queryFirst(
                        "PRAGMA journal_mode",
                        SqlParameters.of(),
                        row -> row.getString("journal_mode")))
                .contains("wal");
            assertThat(
                    connection.queryFirst(
                        "PRAGMA synchronous", SqlParameters.of(), row -> row.getInt("synchronous")))
                .contains(2);
          });
    }
  }

  @Test
  void openSqlite_newerFormat_rejectsUnmodified() throws Exception {
    SqlStore.openSqlite(file).close();
    executeExternally("INSERT INTO laneway_format VALUES (99)").close();
    assertRejectedAndUnmodified("format 99, from a newer Laneway");
  }

  @Test
  void openSqlite_foreignDatabase_rejectsUnmodified() throws Exception {
    executeExternally("CREATE TABLE messages (x)").close();
    assertRejectedAndUnmodified("belongs to another program");
  }

  @Test
  void openSqlite_notADatabase_rejectsUnmodified() throws Exception {
    Files.writeString(file, "not a database ".repeat(100));
    assertRejectedAndUnmodified("is no SQLite database");
  }

  @Test
  void openSqlite_lockedFile_allowsOnlyReaders() throws IOException {
    try (Store store = SqlStore.openSqlite(file)) {
      putValue(store, "v");
      Path alias = Files.createSymbolicLink(directory.resolve("alias.db"), file);
      assertThatThrownBy(() -> SqlStore.openSqlite(alias))
          .hasMessageContaining("in use by another gateway");
      try (Store reader = SqlStore.openSqliteReadOnly(file)) {
        assertThat(getValue(reader)).isEqualTo("v");
        assertThatThrownBy(reader::begin).hasMessageContaining("reading only");
      }
    }
    try (Store reader = SqlStore.openSqliteReadOnly(file)) {
      assertThat(getValue(reader)).isEqualTo("v");
    }
  }

  @Test
  void openSqliteReadOnly_missingFile_createsNothing() {
    assertThatThrownBy(() -> SqlStore.openSqliteReadOnly(file))
        .hasMessageContaining("no database at");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void openSqlite_restrictsPermissionsToOwner() throws IOException {
    Files.setPosixFilePermissions(
        Files.createFile(file), PosixFilePermissions.fromString("rw-r--r--"));
    try (Store store = SqlStore.openSqlite(file)) {
      putValue(store, "v");
      for (String suffix : List.of("", "-wal", "-shm", ".lock")) {
        assertThat(
                PosixFilePermissions.toString(
                    Files.getPosixFilePermissions(Path.of(file + suffix))))
            .isEqualTo("rw-------");
      }
    }
  }

  @Test
  void write_fullDisk_reportsCauseAndRecovers() {
    try (Store store = SqlStore.openSqlite(file)) {
      putValue(store, "before");
      runOnWriteConnection(
          store, connection -> connection.executeUncached("PRAGMA max_page_count = 1"));
      assertThatThrownBy(() -> putValue(store, "x".repeat(100_000)))
          .hasMessageContaining("the disk is full");
      assertThat(getValue(store)).isEqualTo("before");
      runOnWriteConnection(
          store, connection -> connection.executeUncached("PRAGMA max_page_count = 100000"));
      putValue(store, "x".repeat(100_000));
      assertThat(getValue(store)).hasSize(100_000);
    }
  }

  @Test
  void write_externalLock_reportsCauseAndRecovers() throws SQLException {
    try (Store store = SqlStore.openSqlite(file)) {
      runOnWriteConnection(
          store, connection -> connection.executeUncached("PRAGMA busy_timeout = 1"));
      try (Connection _ = executeExternally("BEGIN IMMEDIATE")) {
        assertThatThrownBy(() -> putValue(store, "v"))
            .hasMessageContaining("locked by another program");
        assertThat(getValue(store)).isEmpty();
      }
      putValue(store, "v");
      assertThat(getValue(store)).isEqualTo("v");
    }
  }

  @Test
  void write_corruptPage_reportsCauseAndRecovers() throws IOException {
    try (Store store = SqlStore.openSqlite(file)) {
      putValue(store, "v");
    }
    byte[] intact = Files.readAllBytes(file);
    byte[] corrupt = intact.clone();
    int pageSize = 4096;
    int page = new String(intact, StandardCharsets.ISO_8859_1).indexOf("skv") / pageSize * pageSize;
    Arrays.fill(corrupt, page, page + pageSize, (byte) 0x55);
    Files.write(file, corrupt);

    try (Store store = SqlStore.openSqlite(file)) {
      assertThatThrownBy(() -> putValue(store, "new")).hasMessageContaining("is corrupt");
      assertThatThrownBy(() -> getValue(store)).hasMessageContaining("is corrupt");
      Files.write(file, intact);
      assertThat(getValue(store)).isEqualTo("v");
      putValue(store, "new");
    }
  }
}
