package dev.laneway.store;

import dev.laneway.store.api.ClusterConnection;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.NewerFormatException;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Store} on a SQL database, with one write connection and a pool of read connections. */
public final class SqlStore implements Store {
  private final Database database;
  private final ReadConnectionPool readPool;
  private final @Nullable WriteConnection writeConnection;
  private volatile @Nullable PostgresListener listener;
  private volatile @Nullable NewerFormatException formatFailure;

  private SqlStore(Database database, @Nullable SqlConnection connection) {
    this.database = database;
    this.readPool = new ReadConnectionPool(database);
    this.writeConnection = connection == null ? null : new WriteConnection(connection);
  }

  /**
   * Opens a SQLite file exclusively, creating or migrating it as needed.
   *
   * @throws StoreException if another gateway has locked it, or it is corrupt, has a newer format
   *     or is not a Laneway database
   */
  public static SqlStore openSqlite(Path file) {
    return open(SqliteDatabase.openExclusive(file));
  }

  /** Opens an existing SQLite file for {@link #read} only. A gateway can be running. */
  public static SqlStore openSqliteReadOnly(Path file) {
    return openReadOnly(SqliteDatabase.openShared(file));
  }

  /**
   * Opens a PostgreSQL schema as one node of a cluster, creating or migrating it as needed.
   *
   * @param nodeName the name that operators see for this gateway
   */
  public static SqlStore openPostgres(String url, String schema, String nodeName) {
    return open(new PostgresDatabase(url, schema, nodeName));
  }

  /** Opens an existing PostgreSQL schema for {@link #read} only. */
  public static SqlStore openPostgresReadOnly(String url, String schema) {
    return openReadOnly(new PostgresDatabase(url, schema, ""));
  }

  private static SqlStore openReadOnly(Database database) {
    try (SqlConnection connection = SqlConnection.open(database, Database.Access.READ)) {
      if (Migrations.readVersion(connection, database) < Migrations.LATEST_VERSION) {
        throw new StoreException(
            "The database "
                + database.getName()
                + " is not in format "
                + Migrations.LATEST_VERSION
                + " yet; start the gateway once to migrate it");
      }
    }
    return new SqlStore(database, null);
  }

  static SqlStore open(Database database) {
    SqlConnection connection = null;
    try {
      connection = SqlConnection.open(database, Database.Access.WRITE);
      Migrations.apply(connection, database);
      database.prepareForWrites(connection);
      return new SqlStore(database, connection);
    } catch (RuntimeException e) {
      if (connection != null) {
        connection.close();
      }
      database.close();
      throw e;
    }
  }

  @Override
  public WriteTransaction begin() {
    if (writeConnection == null) {
      throw new StoreException(
          "The database " + database.getName() + " was opened for reading only");
    }
    NewerFormatException failure = formatFailure;
    if (failure != null) {
      throw failure;
    }
    return writeConnection.begin();
  }

  @Override
  public void purgeDeletedRows() {
    try {
      database.purgeDeletedRows();
    } catch (SQLException e) {
      throw database.translateException(e);
    }
  }

  @Override
  public void verifyFormat() {
    try {
      read(tables -> Migrations.readVersion(((SqlTables) tables).connection(), database));
    } catch (NewerFormatException e) {
      formatFailure = e;
      throw e;
    }
  }

  @Override
  public Optional<ClusterConnection> clusterConnection() {
    WriteConnection clusterWriteConnection = writeConnection;
    if (clusterWriteConnection == null || !(database instanceof PostgresDatabase postgres)) {
      return Optional.empty();
    }
    return Optional.of(
        new ClusterConnection() {
          @Override
          public long getConnectionLossCount() {
            return clusterWriteConnection.getConnectionLossCount();
          }

          @Override
          public void listen(Consumer<List<ClusterNotification>> consumer, Runnable onListening) {
            listener = new PostgresListener(postgres, consumer, onListening);
            listener.start();
          }
        });
  }

  @Override
  public <T> T read(Function<Tables, T> query) {
    return readPool.read(query);
  }

  /**
   * Rolls back any open transaction. The write connection closes last, which checkpoints the WAL.
   */
  @Override
  public void close() {
    if (listener != null) {
      listener.close();
    }
    readPool.close();
    if (writeConnection != null) {
      writeConnection.close();
    }
    database.close();
  }
}
