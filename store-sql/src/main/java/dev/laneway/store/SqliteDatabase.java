package dev.laneway.store;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.store.api.StoreException;
import dev.laneway.support.PrivateFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.JDBC;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** A SQLite file in WAL mode, with every commit synced. */
final class SqliteDatabase implements Database {
  private static final Logger log = LoggerFactory.getLogger(SqliteDatabase.class);

  /** Short, because it blocks the writer thread. Callers retry. */
  private static final int BUSY_TIMEOUT_MILLIS = 1000;

  private static final int PURGE_BUSY_TIMEOUT_MILLIS = 10_000;

  /**
   * Four times SQLite's default. Turns rewrite the same pages, and a checkpoint copies each page
   * once.
   */
  private static final int CHECKPOINT_PAGES = 4000;

  /** Truncates the WAL after a large attachment has grown it. */
  private static final int WAL_SIZE_LIMIT_BYTES = 32 << 20;

  /** The suffixes of the files that make up one database. */
  static final List<String> FILE_SUFFIXES = List.of("", "-wal", "-shm");

  private final Path file;
  private final @Nullable Connection lock;

  private SqliteDatabase(Path file, @Nullable Connection lock) {
    this.file = file;
    this.lock = lock;
  }

  /** Opens an existing file for reading, without locking it. */
  static SqliteDatabase openShared(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new StoreException(
          "There is no database at " + file + "; a gateway creates it when it first starts");
    }
    NativeLibrary.useIfInstalled(file);
    return new SqliteDatabase(file, null);
  }

  /** Creates the file if it is missing, locks it for this process, and checks its format. */
  static SqliteDatabase openExclusive(Path path) {
    SqliteDatabase database;
    try {
      Path file = createPrivateFile(path);
      NativeLibrary.install(file);
      database = new SqliteDatabase(file, acquireFileLock(file));
    } catch (IOException e) {
      throw new StoreException("The database " + path + " cannot be created: " + e, e);
    }
    try {
      database.checkFormatAndPermissions();
      return database;
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  static Path createPrivateFile(Path file) throws IOException {
    PrivateFiles.createDirectory(requireNonNullElse(file.toAbsolutePath().getParent(), file));
    try {
      PrivateFiles.createFile(file);
    } catch (FileAlreadyExistsException e) {
      if (Files.isDirectory(file)) {
        throw new StoreException("The database " + file + " is a directory, not a file", e);
      }
    }
    return file.toRealPath();
  }

  /**
   * The lock is an exclusive transaction on an empty database, {@code <file>.lock}. The OS releases
   * it when the process exits and, unlike a {@code FileLock}, it survives a second attempt in this
   * process.
   */
  static Connection acquireFileLock(Path file) throws IOException {
    SqliteDatabase lockFile = new SqliteDatabase(createPrivateFile(Path.of(file + ".lock")), null);
    try {
      return lockFile.openJdbcConnection(
          Access.WRITE, 0, "PRAGMA journal_mode = OFF", "BEGIN EXCLUSIVE");
    } catch (SQLException e) {
      throw getPrimaryCode(e) == SQLiteErrorCode.SQLITE_BUSY
          ? new StoreException(
              "The database "
                  + file
                  + " is in use by another gateway; stop that one, or give this one its own state"
                  + " directory",
              e)
          : lockFile.translateException(e);
    }
  }

  private void checkFormatAndPermissions() {
    // Closing a write connection would checkpoint a leftover WAL into a file that can belong to
    // another program.
    Access access = Files.exists(Path.of(file + "-wal")) ? Access.READ : Access.WRITE;
    try (SqlConnection connection =
        new SqlConnection(this, openJdbcConnection(access, BUSY_TIMEOUT_MILLIS), Access.READ)) {
      Migrations.readVersion(connection, this);
    } catch (SQLException e) {
      throw translateException(e);
    }
    for (String suffix : FILE_SUFFIXES) {
      Path path = Path.of(file + suffix);
      try {
        PrivateFiles.restrictPermissions(path);
      } catch (IOException e) {
        log.warn("Failed to restrict {} to owner-only permissions: {}", path, e.toString());
      }
    }
  }

  @Override
  public String getName() {
    return file.toString();
  }

  @Override
  public Connection connect(Access access) throws SQLException {
    return switch (access) {
      case READ -> openJdbcConnection(access, BUSY_TIMEOUT_MILLIS);
      case WRITE ->
          openJdbcConnection(
              access,
              BUSY_TIMEOUT_MILLIS,
              "PRAGMA journal_mode = WAL",
              "PRAGMA synchronous = FULL",
              // On macOS, fsync does not flush the drive's cache.
              "PRAGMA fullfsync = ON",
              "PRAGMA temp_store = MEMORY",
              "PRAGMA wal_autocheckpoint = " + CHECKPOINT_PAGES,
              "PRAGMA journal_size_limit = " + WAL_SIZE_LIMIT_BYTES);
    };
  }

  private Connection openJdbcConnection(
      Access access, int busyTimeoutMillis, String... initStatements) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(access == Access.READ);
    config.resetOpenMode(SQLiteOpenMode.CREATE);
    // A connection is used by one thread at a time.
    config.setOpenMode(SQLiteOpenMode.NOMUTEX);
    config.setBusyTimeout(busyTimeoutMillis);
    config.setGetGeneratedKeys(false);
    SQLiteConnection connection =
        JDBC.createConnection(JDBC.PREFIX + file.toUri(), config.toProperties());
    // Changes only the driver's flag, which otherwise probes for a transaction after each
    // statement.
    connection.getConnectionConfig().setAutoCommit(false);
    try {
      for (String sql : initStatements) {
        try (Statement statement = connection.createStatement()) {
          statement.execute(sql);
        }
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    return connection;
  }

  @Override
  public void prepareForMigration(SqlConnection connection) {
    int version = Migrations.readVersion(connection, this);
    if (version > 0 && version < Migrations.LATEST_VERSION) {
      log.info(
          "Migrating the database from format {} to {}; its backup is {}",
          version,
          Migrations.LATEST_VERSION,
          SqliteBackup.saveBeforeUpgrade(file, version));
    }
  }

  /** Uses its own connection, because the writer's would hold the rewritten database in memory. */
  @Override
  public void purgeDeletedRows() throws SQLException {
    try (Connection connection =
            openJdbcConnection(
                Access.WRITE, PURGE_BUSY_TIMEOUT_MILLIS, "PRAGMA synchronous = FULL", "VACUUM");
        Statement statement = connection.createStatement();
        ResultSet checkpoint = statement.executeQuery("PRAGMA wal_checkpoint(TRUNCATE)")) {
      if (!checkpoint.next() || checkpoint.getInt("busy") != 0) {
        throw new StoreException(
            "The log of the database "
                + file
                + " cannot be truncated, because another program is reading it");
      }
    }
  }

  @Override
  public String getBeginSql(Access access) {
    return access == Access.WRITE ? "BEGIN IMMEDIATE" : "BEGIN";
  }

  @Override
  public String getClearCacheSql() {
    return "PRAGMA shrink_memory";
  }

  @Override
  public String getListTablesSql() {
    return "SELECT name FROM sqlite_schema WHERE type = 'table'";
  }

  @Override
  public String getDialectName() {
    return "sqlite";
  }

  @Override
  public TermsTable getTermsTable(SqlConnection connection, String name) {
    return new SqliteTermsTable(connection, name);
  }

  @Override
  public Map<String, String> getSchemaPlaceholders() {
    return Map.of(
        "serial",
        "INTEGER PRIMARY KEY",
        "key",
        "TEXT",
        "bytes",
        "BLOB",
        "clustered",
        "WITHOUT ROWID");
  }

  @Override
  public StoreException translateException(SQLException failure) {
    String cause =
        switch (getPrimaryCode(failure)) {
          case SQLITE_FULL -> "cannot grow: the disk is full. Free some space";
          case SQLITE_BUSY, SQLITE_LOCKED ->
              "is locked by another program. End that program's transaction";
          case SQLITE_CORRUPT -> "is corrupt. Stop the gateway and restore a backup";
          case SQLITE_NOTADB ->
              "is corrupt, or is no SQLite database. Restore a backup, or move it away";
          case SQLITE_READONLY, SQLITE_PERM, SQLITE_CANTOPEN ->
              "cannot be opened or written. Check the permissions of the file and its directory";
          case SQLITE_IOERR ->
              "cannot be read or written: the disk is full, over a quota or failing ("
                  + failure.getMessage()
                  + ")";
          default -> "failed: " + failure.getMessage();
        };
    return new StoreException("The database " + file + " " + cause, failure);
  }

  private static SQLiteErrorCode getPrimaryCode(SQLException failure) {
    return SQLiteErrorCode.getErrorCode(failure.getErrorCode() & 0xff);
  }

  @Override
  public void close() {
    try {
      if (lock != null) {
        lock.close();
      }
    } catch (SQLException e) {
      log.warn("Failed to release the lock on {}", file, e);
    }
  }
}
