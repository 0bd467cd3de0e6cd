package dev.laneway.store;

import dev.laneway.store.api.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies every row of a SQLite installation into an empty PostgreSQL schema, in one transaction.
 */
public final class StoreCopy {
  private static final int MAX_BATCH_ROWS = 1000;
  private static final long MAX_BATCH_BYTES = 8 << 20;

  /** Receives the number of copied rows after each batch. */
  @FunctionalInterface
  public interface ProgressListener {
    void onProgress(long rows, long totalRows);
  }

  private final Connection sourceConnection;
  private final Connection targetConnection;
  private final ProgressListener progress;
  private long totalRows;
  private long copiedRows;

  private StoreCopy(
      Connection sourceConnection, Connection targetConnection, ProgressListener progress) {
    this.sourceConnection = sourceConnection;
    this.targetConnection = targetConnection;
    this.progress = progress;
  }

  /**
   * Copies the database {@code file}, which no gateway may have open. It is migrated first if its
   * format is older.
   *
   * @return the number of copied rows
   */
  public static long copyToPostgres(
      Path file, String url, String schema, ProgressListener progress) {
    PostgresDatabase target = new PostgresDatabase(url, schema, "");
    SqliteDatabase source = SqliteDatabase.openShared(file);
    try (SqlStore _ = SqlStore.openSqlite(file);
        SqlStore targetStore = SqlStore.open(target);
        Connection sourceConnection = source.connect(Database.Access.READ);
        Connection targetConnection = target.connect(Database.Access.WRITE)) {
      if (!targetStore.read(tables -> tables.cluster().listNodes()).isEmpty()) {
        throw new StoreException(
            "A gateway is using " + target.getName() + ". Copy into an unused schema");
      }
      long rowCount =
          new StoreCopy(sourceConnection, targetConnection, progress).copyAll(source, target);
      try (SqlConnection connection = SqlConnection.open(target, Database.Access.WRITE)) {
        connection.begin();
        new TextIndexWriter(connection).indexAll();
        connection.commit();
      }
      return rowCount;
    } catch (SQLException e) {
      throw (e instanceof org.sqlite.SQLiteException ? source : target).translateException(e);
    }
  }

  private long copyAll(Database source, Database target) throws SQLException {
    List<String> tables = new ArrayList<>();
    try (Statement query = sourceConnection.createStatement();
        ResultSet names = query.executeQuery(source.getListTablesSql())) {
      while (names.next()) {
        tables.add(names.getString(1));
      }
    }
    tables.removeIf(table ->
        table.equals(Migrations.FORMAT_TABLE)
            || table.equals("server_starts")
            || table.startsWith("sqlite_")
            // The target's triggers queue the copied rows for its own index.
            || table.startsWith("search_"));
    targetConnection.setAutoCommit(false);
    for (String table : tables) {
      if (countRows(targetConnection, table) > 0) {
        throw new StoreException(
            "The database "
                + target.getName()
                + " already holds data, and was not modified. Choose another storage.schema");
      }
      totalRows += countRows(sourceConnection, table);
    }
    for (String table : tables) {
      copyTable(table);
    }
    targetConnection.commit();
    return copiedRows;
  }

  private void copyTable(String table) throws SQLException {
    try (Statement query = sourceConnection.createStatement();
        ResultSet rows = query.executeQuery("SELECT * FROM " + table)) {
      ResultSetMetaData metadata = rows.getMetaData();
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= metadata.getColumnCount(); i++) {
        columns.add(metadata.getColumnName(i));
      }
      try (PreparedStatement insert =
          targetConnection.prepareStatement(
              new NamedSql(NamedSql.buildInsert(table, String.join(", ", columns))).getJdbcSql())) {
        long bytes = 0;
        while (rows.next()) {
          for (int i = 1; i <= columns.size(); i++) {
            Object value = rows.getObject(i);
            insert.setObject(i, value instanceof Integer number ? Long.valueOf(number) : value);
            bytes +=
                value instanceof byte[] blob
                    ? blob.length
                    : value instanceof String text ? text.length() : 0;
          }
          insert.addBatch();
          if (++copiedRows % MAX_BATCH_ROWS == 0 || bytes > MAX_BATCH_BYTES) {
            executeBatch(insert);
            bytes = 0;
          }
        }
        executeBatch(insert);
      }
      if (columns.contains("id")) {
        advanceSequence(table);
      }
    }
  }

  /** Moves the identity sequence of {@code table}, if it has one, past the copied ids. */
  private void advanceSequence(String table) throws SQLException {
    try (Statement statement = targetConnection.createStatement()) {
      String sequence;
      try (ResultSet result =
          statement.executeQuery("SELECT pg_get_serial_sequence('" + table + "', 'id')")) {
        result.next();
        sequence = result.getString(1);
      }
      if (sequence != null) {
        statement.execute("SELECT setval('%s', MAX(id)) FROM %s".formatted(sequence, table));
      }
    }
  }

  private void executeBatch(PreparedStatement insert) throws SQLException {
    insert.executeBatch();
    progress.onProgress(copiedRows, totalRows);
  }

  private static long countRows(Connection connection, String table) throws SQLException {
    try (Statement query = connection.createStatement();
        ResultSet result = query.executeQuery("SELECT COUNT(*) FROM " + table)) {
      result.next();
      return result.getLong(1);
    }
  }
}
