package dev.laneway.store;

import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A JDBC connection with a prepared statement cache, for one thread at a time. It buffers row
 * writes and executes any other statement immediately, whereas a {@link PipelinedSqlConnection}
 * sends several statements at once.
 */
sealed class SqlConnection implements AutoCloseable permits PipelinedSqlConnection {
  private static final Logger log = LoggerFactory.getLogger(SqlConnection.class);

  final Connection jdbcConnection;
  private final Database database;
  private final Database.Access access;
  private final Map<String, NamedSql> parsedSql = new HashMap<>();
  private final Map<NamedSql, PreparedStatement> statements = new HashMap<>();
  private final RowBuffer bufferedRows = new RowBuffer();
  private final Map<String, Long> lastIdByTable = new HashMap<>();

  /**
   * Rethrown by every statement until the rollback. A failure can end the transaction, and later
   * statements would then auto-commit.
   */
  private @Nullable StoreException failure;

  private volatile boolean closed;

  SqlConnection(Database database, Connection jdbcConnection, Database.Access access) {
    this.database = database;
    this.jdbcConnection = jdbcConnection;
    this.access = access;
  }

  static SqlConnection open(Database database, Database.Access access) {
    try {
      return database.openConnection(access);
    } catch (SQLException e) {
      throw database.translateException(e);
    }
  }

  Database getDatabase() {
    return database;
  }

  /** Returns true if the server or the network has closed the connection. */
  boolean isLost() {
    try {
      return !closed && jdbcConnection.isClosed();
    } catch (SQLException _) {
      return true;
    }
  }

  /** Sets the socket timeout, of which 0 means none, and returns the previous one. */
  int replaceSocketTimeout(int timeoutMillis) {
    try {
      int previousMillis = jdbcConnection.getNetworkTimeout();
      jdbcConnection.setNetworkTimeout(Runnable::run, timeoutMillis);
      return previousMillis;
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  void begin() {
    write(database.getBeginSql(access), SqlParameters.of());
  }

  void commit() {
    flushRows();
    lastIdByTable.clear();
    update("COMMIT", SqlParameters.of());
  }

  /** Rolls back any open transaction and clears the recorded failure. */
  void rollback() {
    if (closed) {
      return;
    }
    bufferedRows.clear();
    lastIdByTable.clear();
    boolean failed = failure != null;
    if (failed) {
      // The driver can have closed the statement that failed.
      statements.values().forEach(SqlConnection::closeQuietly);
      statements.clear();
    }
    executeQuietly("ROLLBACK");
    if (failed) {
      executeQuietly(database.getClearCacheSql());
    }
    failure = null;
  }

  /** Executes a parameterless statement without caching it. */
  void executeUncached(String sql) {
    flushWrites();
    try (PreparedStatement statement = jdbcConnection.prepareStatement(sql)) {
      statement.execute();
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  /**
   * Executes a statement whose result is not needed. Its failure is thrown by the commit at the
   * latest.
   */
  void write(String sql, SqlParameters parameters) {
    update(sql, parameters);
  }

  final void writeRow(RowStatement statement, SqlParameters parameters) {
    writeRow(new RowWrite(statement, parameters));
  }

  /** Like {@link #write}, but the write is merged with later ones of the same row. */
  final void writeRow(RowWrite write) {
    writeRow(
        write,
        write.statement().kind() == RowStatement.Kind.INSERT ? write::parameters : write::getKey);
  }

  /**
   * Like {@link #writeRow(RowWrite)}.
   *
   * @param knownColumns values that the row has both before and after the write. A prefetched query
   *     that requires other values stays valid.
   */
  void writeRow(RowWrite write, Supplier<SqlParameters> knownColumns) {
    requireUsable();
    while (!bufferedRows.tryAdd(write)) {
      executeRows(bufferedRows.take(write.statement().table()::equals));
    }
    if (bufferedRows.isFull()) {
      flushWrites();
    }
  }

  /** Executes all buffered and deferred writes. */
  void flushWrites() {
    flushRows();
  }

  final void flushRows() {
    if (!bufferedRows.isEmpty()) {
      executeRows(bufferedRows.take(_ -> true));
    }
  }

  final void flushRowsUsedBy(NamedSql statement) {
    if (!bufferedRows.isEmpty()) {
      executeRows(bufferedRows.take(statement::usesTable));
    }
  }

  void executeRows(List<RowWrite> writes) {
    for (RowWrite write : writes) {
      int rowCount = update(write.statement().sql(), write.parameters());
      if (write.isChecked()) {
        requireOneRow(rowCount, write.errorMessage());
      }
    }
  }

  /**
   * Announces a query of this transaction. Where round trips are expensive, all announced queries
   * are executed together when the first one is issued, and each result is kept until a write
   * affects it.
   *
   * @param sql uses a parameter that is named after a column only to test that column for equality
   */
  void prefetch(String sql, SqlParameters parameters) {}

  /** Announces {@code count} calls of {@link #allocateId} in this transaction. */
  void reserveIds(String table, int count) {}

  /** Returns a new value for the column {@code id} of {@code table}, above all committed ones. */
  long allocateId(String table) {
    if (!lastIdByTable.containsKey(table)) {
      lastIdByTable.put(
          table,
          queryList(
                  "SELECT MAX(id) AS id FROM " + table,
                  SqlParameters.of(),
                  row -> row.getLong("id"))
              .getFirst());
    }
    return lastIdByTable.merge(table, 1L, Long::sum);
  }

  final void requireOneRow(int rowCount, Supplier<String> errorMessage) {
    if (rowCount != 1) {
      failure = new StoreException(errorMessage.get());
      throw failure;
    }
  }

  /** Executes a statement and returns the number of changed rows. */
  int update(String sql, SqlParameters parameters) {
    try {
      PreparedStatement statement = prepareStatement(parseSql(sql), parameters);
      int rowCount = statement.executeUpdate();
      releaseLargeValues(statement, parameters);
      return rowCount;
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  <T> List<T> queryList(String sql, SqlParameters parameters, RowReader.RowMapper<T> mapper) {
    try {
      NamedSql query = parseSql(sql);
      PreparedStatement statement = prepareStatement(query, parameters);
      List<T> rows = query.readAll(statement.executeQuery(), mapper);
      releaseLargeValues(statement, parameters);
      return rows;
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  <T> Optional<T> queryFirst(String sql, SqlParameters parameters, RowReader.RowMapper<T> mapper) {
    List<T> rows = queryList(sql, parameters, mapper);
    return rows.isEmpty() ? Optional.empty() : Optional.of(rows.getFirst());
  }

  boolean exists(String sql, SqlParameters parameters) {
    return !queryList(sql, parameters, _ -> true).isEmpty();
  }

  /** Executes an insert that ends in {@code RETURNING id}. */
  long insertReturningId(String sql, SqlParameters parameters) {
    return queryList(sql, parameters, row -> row.getLong("id")).getFirst();
  }

  final void requireUsable() {
    if (closed) {
      throw new StoreException("The database " + database.getName() + " is closed");
    }
    if (failure != null) {
      throw failure;
    }
  }

  final NamedSql parseSql(String sql) {
    return parsedSql.computeIfAbsent(sql, NamedSql::new);
  }

  private PreparedStatement prepareStatement(NamedSql sql, SqlParameters parameters)
      throws SQLException {
    requireUsable();
    flushRowsUsedBy(sql);
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = jdbcConnection.prepareStatement(sql.getJdbcSql());
      statements.put(sql, statement);
    }
    sql.bind(statement, parameters, 0);
    return statement;
  }

  /** A cached statement would otherwise retain its last attachment. */
  private static void releaseLargeValues(PreparedStatement statement, SqlParameters parameters)
      throws SQLException {
    if (parameters.hasLargeValue()) {
      statement.clearParameters();
    }
  }

  final StoreException recordFailure(SQLException cause) {
    StoreException translated = database.translateException(cause);
    if (cause instanceof SQLDataException) {
      translated = new CorruptRowException(String.valueOf(translated.getMessage()), cause);
    }
    failure = translated;
    return translated;
  }

  private void executeQuietly(String sql) {
    try {
      executeUncached(sql);
    } catch (StoreException e) {
      log.debug("Ignoring the failure of {}: {}", sql, e.getMessage());
    }
  }

  static void closeQuietly(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      log.debug("Failed to close a JDBC resource: {}", e.toString());
    }
  }

  @Override
  public void close() {
    closed = true;
    closeQuietly(jdbcConnection);
  }
}
