package dev.laneway.store;

import static java.util.Objects.requireNonNull;

import dev.laneway.store.api.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A PostgreSQL connection that pipelines statements, because a round trip to a server costs more
 * than a statement.
 *
 * <p>Writes are sent with the next query or the commit. The server executes a pipeline in order and
 * skips the rest after a failure, so a commit never follows a failed write. The row writes of one
 * statement are sent as one {@link BatchSql}, and so are the prefetches of one query.
 */
final class PipelinedSqlConnection extends SqlConnection {
  /** The driver prepares each distinct statement sequence, so this bounds their number. */
  private static final int MAX_PIPELINE_LENGTH = 16;

  private static final String RESERVE_IDS =
      "SELECT nextval(pg_get_serial_sequence(:table_name, 'id')) AS id"
          + " FROM generate_series(1, :id_count)";

  @FunctionalInterface
  private interface ResultHandler {
    ResultHandler NONE = _ -> {};

    /**
     * Reads the current result of {@code pipeline}, which stays open until the transaction ends.
     */
    void handleResult(Statement pipeline) throws SQLException;
  }

  private record PendingStatement(NamedSql sql, SqlParameters parameters, ResultHandler handler) {}

  private final Map<String, BatchSql> batchSqlByTemplate = new HashMap<>();
  private final Map<String, String> templateByQuery = new HashMap<>();
  private final List<PendingStatement> pendingStatements = new ArrayList<>();
  private boolean hasPendingCheck;

  /** The locks to release after a rollback, unless the next pipeline is known to have succeeded. */
  private final List<SqlParameters> uncertainLocks = new ArrayList<>();

  private final PrefetchedLocks prefetchedLocks = new PrefetchedLocks();
  private final PrefetchCache prefetched = new PrefetchCache();
  private final List<Statement> prefetchPipelines = new ArrayList<>();
  private final SortedMap<String, Integer> requestedIdCounts = new TreeMap<>();
  private final Map<String, Deque<Long>> reservedIds = new HashMap<>();

  PipelinedSqlConnection(Database database, Connection jdbcConnection, Database.Access access) {
    super(database, jdbcConnection, access);
  }

  @Override
  void prefetch(String sql, SqlParameters parameters) {
    prefetched.addRequest(parseSql(sql), parameters);
  }

  /**
   * Makes the next prefetch begin with an attempt to acquire {@code lock}.
   *
   * @param lockedRows the column values of the rows that the lock protects
   */
  void prefetchLock(SqlParameters lock, List<String> tables, SqlParameters lockedRows) {
    if (prefetchedLocks.addRequest(lock)) {
      // The lock's previous owner can still add rows, with ids above those that were reserved.
      prefetched.invalidate(query -> tables.stream().anyMatch(query::usesTable), lockedRows);
      reservedIds.clear();
    }
  }

  /** A rollback does not release the lock, so it is released if the result is never received. */
  boolean tryLock(SqlParameters lock) {
    requireUsable();
    if (prefetchedLocks.isRequested(lock)) {
      executePrefetch();
    }
    return prefetchedLocks
        .claim(lock)
        .orElseGet(() -> {
          uncertainLocks.add(lock);
          return exists(PrefetchedLocks.TRY_LOCK, lock);
        });
  }

  void unlock(SqlParameters lock) {
    uncertainLocks.add(lock);
    writeRow(PrefetchedLocks.UNLOCK, lock);
  }

  @Override
  void reserveIds(String table, int count) {
    requestedIdCounts.merge(table, count, Integer::sum);
  }

  @Override
  long allocateId(String table) {
    requireUsable();
    if (!reservedIds.containsKey(table) || reservedIds.get(table).isEmpty()) {
      requestedIdCounts.merge(table, 1, Math::max);
      executePrefetch();
    }
    return requireNonNull(reservedIds.get(table)).remove();
  }

  @Override
  void writeRow(RowWrite write, Supplier<SqlParameters> knownColumns) {
    prefetched.invalidate(query -> query.usesTable(write.statement().table()), knownColumns.get());
    super.writeRow(write, knownColumns);
  }

  @Override
  void executeRows(List<RowWrite> writes) {
    Map<String, List<RowWrite>> writesBySql =
        writes.stream()
            .collect(
                Collectors.groupingBy(
                    write -> write.statement().sql(), TreeMap::new, Collectors.toList()));
    for (List<RowWrite> batch : writesBySql.values()) {
      RowStatement statement = batch.getFirst().statement();
      boolean isChecked = batch.getFirst().isChecked();
      hasPendingCheck |= isChecked;
      enqueueBatch(
          getBatchSql(statement.sql(), statement.batchSql()),
          batch.stream().map(RowWrite::parameters).toList(),
          isChecked ? pipeline -> checkRows(batch, pipeline.getResultSet()) : ResultHandler.NONE);
    }
  }

  private void checkRows(List<RowWrite> batch, ResultSet changedRows) throws SQLException {
    var changedIndexes = new BitSet();
    while (changedRows.next()) {
      changedIndexes.set(changedRows.getInt(BatchSql.ROW_NUMBER) - 1);
    }
    for (int i = 0; i < batch.size(); i++) {
      requireOneRow(changedIndexes.get(i) ? 1 : 0, batch.get(i).errorMessage());
    }
  }

  @Override
  void write(String sql, SqlParameters parameters) {
    NamedSql statement = parseSql(sql);
    requireUsable();
    flushRowsUsedBy(statement);
    invalidateChangedTable(statement);
    pendingStatements.add(new PendingStatement(statement, parameters, ResultHandler.NONE));
    if (pendingStatements.size() >= MAX_PIPELINE_LENGTH || parameters.hasLargeValue()) {
      flushWrites();
    }
  }

  @Override
  int update(String sql, SqlParameters parameters) {
    NamedSql statement = parseSql(sql);
    invalidateChangedTable(statement);
    try (Statement pipeline = executeStatement(statement, parameters)) {
      return pipeline.getUpdateCount();
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  @Override
  <T> List<T> queryList(String sql, SqlParameters parameters, RowReader.RowMapper<T> mapper) {
    requireUsable();
    NamedSql query = parseSql(sql);
    if (prefetched.isRequested(query, parameters)) {
      executePrefetch();
    }
    try {
      PrefetchCache.Result result = prefetched.findResult(query, parameters);
      if (result != null) {
        return result.readAll(mapper);
      }
      if (query.getChangedTable() != null) {
        invalidateChangedTable(query);
      }
      try (Statement pipeline = executeStatement(query, parameters)) {
        return query.readAll(pipeline.getResultSet(), mapper);
      }
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  /** A statement without a known table, such as one that waits for a lock, invalidates all. */
  private void invalidateChangedTable(NamedSql statement) {
    String table = statement.getChangedTable();
    prefetched.invalidate(query -> table == null || query.usesTable(table), SqlParameters.of());
  }

  /** Sends the writes, then the requested locks, ids and queries, in one round trip. */
  private void executePrefetch() {
    flushRows();
    List<SqlParameters> locks = prefetchedLocks.takeRequests();
    if (!locks.isEmpty()) {
      enqueueBatch(
          getBatchSql(PrefetchedLocks.TRY_LOCK),
          locks,
          pipeline -> prefetchedLocks.addResults(locks, pipeline.getResultSet()));
      uncertainLocks.addAll(locks);
    }
    requestedIdCounts.forEach(this::enqueueIdReservation);
    requestedIdCounts.clear();
    prefetched.takeRequests().forEach(this::enqueuePrefetch);
    try {
      prefetchPipelines.add(executePipeline());
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  private void enqueueIdReservation(String table, int count) {
    NamedSql query = parseSql(RESERVE_IDS);
    pendingStatements.add(
        new PendingStatement(
            query,
            SqlParameters.of("table_name", table).set("id_count", count),
            pipeline ->
                reservedIds
                    .computeIfAbsent(table, _ -> new ArrayDeque<>())
                    .addAll(query.readAll(pipeline.getResultSet(), row -> row.getLong("id")))));
  }

  private void enqueuePrefetch(NamedSql query, List<SqlParameters> parameterSets) {
    BatchSql batch = getBatchSql(query.getSql());
    enqueueBatch(
        batch,
        parameterSets,
        pipeline ->
            prefetched.addResults(
                query, parameterSets, parseSql(batch.sql()), pipeline.getResultSet()));
  }

  private void enqueueBatch(BatchSql batch, List<SqlParameters> rows, ResultHandler handler) {
    pendingStatements.add(
        new PendingStatement(parseSql(batch.sql()), batch.bindRows(rows), handler));
  }

  private BatchSql getBatchSql(String query) {
    return getBatchSql(query, templateByQuery.computeIfAbsent(query, BatchSql::toQueryTemplate));
  }

  private BatchSql getBatchSql(String sql, String template) {
    return batchSqlByTemplate.computeIfAbsent(
        template,
        _ -> {
          try {
            return BatchSql.create(jdbcConnection, parseSql(sql), template);
          } catch (SQLException e) {
            throw recordFailure(e);
          }
        });
  }

  /** The server does not enforce checked updates, so they are checked before the commit is sent. */
  @Override
  void commit() {
    List<SqlParameters> unclaimed = prefetchedLocks.takeUnclaimed();
    uncertainLocks.addAll(unclaimed);
    requireUsable();
    executeRows(
        unclaimed.stream().map(lock -> new RowWrite(PrefetchedLocks.UNLOCK, lock)).toList());
    flushRows();
    if (hasPendingCheck) {
      flushWrites();
    }
    super.commit();
    clearPrefetched();
  }

  @Override
  void rollback() {
    List<SqlParameters> locks = new ArrayList<>(uncertainLocks);
    locks.addAll(prefetchedLocks.takeUnclaimed());
    clearPipeline();
    clearPrefetched();
    super.rollback();
    try {
      locks.stream().distinct().forEach(lock -> writeRow(PrefetchedLocks.UNLOCK, lock));
      flushWrites();
    } catch (StoreException _) {
      // Closing the connection releases its locks.
      closeQuietly(jdbcConnection);
    }
  }

  @Override
  void flushWrites() {
    flushRows();
    if (pendingStatements.isEmpty()) {
      return;
    }
    try {
      executePipeline().close();
    } catch (SQLException e) {
      throw recordFailure(e);
    }
  }

  /** Sends the writes and {@code statement}, and returns the pipeline at the latter's result. */
  private Statement executeStatement(NamedSql statement, SqlParameters parameters)
      throws SQLException {
    requireUsable();
    flushRows();
    pendingStatements.add(new PendingStatement(statement, parameters, ResultHandler.NONE));
    return executePipeline();
  }

  /** Executes one round trip, and returns its results positioned at the last statement. */
  private Statement executePipeline() throws SQLException {
    requireUsable();
    // The driver caches prepared statements by SQL text after they are closed.
    PreparedStatement pipeline =
        jdbcConnection.prepareStatement(
            pendingStatements.stream()
                .map(statement -> statement.sql().getJdbcSql())
                .collect(Collectors.joining(";")),
            ResultSet.TYPE_SCROLL_INSENSITIVE,
            ResultSet.CONCUR_READ_ONLY);
    try {
      int boundCount = 0;
      for (PendingStatement statement : pendingStatements) {
        boundCount = statement.sql().bind(pipeline, statement.parameters(), boundCount);
      }
      pipeline.execute();
      for (int i = 0; i < pendingStatements.size(); i++) {
        if (i > 0) {
          pipeline.getMoreResults(Statement.KEEP_CURRENT_RESULT);
        }
        pendingStatements.get(i).handler().handleResult(pipeline);
      }
    } catch (SQLException | RuntimeException e) {
      closeQuietly(pipeline);
      throw e;
    }
    clearPipeline();
    return pipeline;
  }

  private void clearPipeline() {
    pendingStatements.clear();
    hasPendingCheck = false;
    uncertainLocks.clear();
  }

  private void clearPrefetched() {
    prefetched.clear();
    requestedIdCounts.clear();
    reservedIds.clear();
    prefetchPipelines.forEach(SqlConnection::closeQuietly);
    prefetchPipelines.clear();
  }
}
