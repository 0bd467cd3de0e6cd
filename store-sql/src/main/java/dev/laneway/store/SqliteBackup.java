package dev.laneway.store;

import static java.util.Objects.requireNonNull;

import dev.laneway.store.api.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/** Backs up a SQLite database to one verified file, and restores it. */
public final class SqliteBackup {
  /** The prefix of the backups that a migration writes next to the database. */
  public static final String UPGRADE_BACKUP_PREFIX = "before-upgrade-";

  private SqliteBackup() {}

  /** Backs up a database of format {@code version}, and replaces the files of earlier attempts. */
  static Path saveBeforeUpgrade(Path database, int version) {
    String name = UPGRADE_BACKUP_PREFIX + "format-" + version + ".db";
    Path backup = database.resolveSibling(name);
    Path pendingBackup = database.resolveSibling(name + ".new");
    try (DirectoryStream<Path> leftovers =
        Files.newDirectoryStream(requireNonNull(database.getParent()), name + ".new*")) {
      for (Path leftover : leftovers) {
        Files.delete(leftover);
      }
      save(database, pendingBackup);
      return Files.move(pendingBackup, backup, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | StoreException e) {
      throw new StoreException(
          "The database %s was not migrated from format %d, because its backup %s cannot be written: %s"
              .formatted(database, version, backup, e.getMessage()),
          e);
    }
  }

  /** Writes a snapshot to the new, owner-only file {@code backup}. A gateway can be running. */
  public static void save(Path database, Path backup) {
    if (Files.exists(backup)) {
      throw new StoreException(backup + " exists already; a backup replaces nothing");
    }
    try (SqlConnection source =
        SqlConnection.open(SqliteDatabase.openShared(database), Database.Access.READ)) {
      Path temporaryFile = createTemporarySibling(backup);
      try {
        source.update("VACUUM INTO :path", SqlParameters.of("path", temporaryFile.toString()));
        verifyAndSync(temporaryFile, backup);
        Files.move(temporaryFile, backup);
      } finally {
        Files.deleteIfExists(temporaryFile);
      }
    } catch (IOException e) {
      throw new StoreException("The backup " + backup + " cannot be written: " + e, e);
    }
  }

  /**
   * Replaces {@code database} with {@code backup}, unless a gateway has locked it.
   *
   * @param previousDatabase the path to which an existing database is moved
   */
  public static void restore(Path backup, Path database, Path previousDatabase) {
    if (!Files.isRegularFile(backup)) {
      throw new StoreException("There is no backup at " + backup);
    }
    try {
      Path temporaryFile = createTemporarySibling(database);
      NativeLibrary.install(temporaryFile);
      try (Connection _ =
          SqliteDatabase.acquireFileLock(
              Files.exists(database) ? database.toRealPath() : database)) {
        try (var out = Files.newOutputStream(temporaryFile)) {
          Files.copy(backup, out);
        }
        verifyAndSync(temporaryFile, backup);
        for (String suffix : SqliteDatabase.FILE_SUFFIXES) {
          if (Files.exists(Path.of(database + suffix))) {
            Files.move(Path.of(database + suffix), Path.of(previousDatabase + suffix));
          }
        }
        Files.move(temporaryFile, database, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        for (String suffix : SqliteDatabase.FILE_SUFFIXES) {
          Files.deleteIfExists(Path.of(temporaryFile + suffix));
        }
      }
    } catch (IOException | SQLException e) {
      throw new StoreException("The backup " + backup + " cannot be restored: " + e, e);
    }
  }

  /**
   * Returns false only if {@code backup}, of any format, is readable and has no row of {@code
   * senderId}.
   */
  public static boolean mayContainSender(Path backup, String senderId) {
    try (SqlConnection connection =
        SqlConnection.open(SqliteDatabase.openShared(backup), Database.Access.READ)) {
      return connection
          .queryList(
              "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type ="
                  + " 'table' AND c.name = 'sender_id'",
              SqlParameters.of(),
              row -> row.getString("name"))
          .stream()
          .anyMatch(table ->
              connection.exists(
                  "SELECT 1 FROM \""
                      + table.replace("\"", "\"\"")
                      + "\" WHERE sender_id = :sender_id LIMIT 1",
                  SqlParameters.of("sender_id", senderId)));
    } catch (StoreException _) {
      return true;
    }
  }

  private static Path createTemporarySibling(Path file) throws IOException {
    return SqliteDatabase.createPrivateFile(Path.of(file + "." + UUID.randomUUID() + ".tmp"));
  }

  /** Checks the integrity of every page of {@code temporaryFile}, and syncs it. */
  private static void verifyAndSync(Path temporaryFile, Path backup) throws IOException {
    Database database = SqliteDatabase.openShared(temporaryFile);
    try (SqlConnection connection = SqlConnection.open(database, Database.Access.READ)) {
      if (Migrations.readVersion(connection, database) == 0) {
        throw new StoreException("it is empty");
      }
      String checkResult =
          connection
              .queryList(
                  "PRAGMA quick_check(1)", SqlParameters.of(), row -> row.getString("quick_check"))
              .getFirst();
      if (!checkResult.equals("ok")) {
        throw new StoreException(checkResult);
      }
    } catch (StoreException e) {
      String cause = String.valueOf(e.getMessage()).replace("The database " + temporaryFile, "it");
      throw new StoreException(backup + " is no usable backup: " + cause, e);
    }
    try (FileChannel file = FileChannel.open(temporaryFile, StandardOpenOption.WRITE)) {
      file.force(true);
    }
  }
}
