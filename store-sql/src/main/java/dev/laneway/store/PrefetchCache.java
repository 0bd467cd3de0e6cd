package dev.laneway.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The queries that one transaction has announced, and the results of those that were sent. */
final class PrefetchCache {
  /** The rows of one query, within the scrollable result of its batch. */
  record Result(NamedSql batchSql, ResultSet batchRows, List<Integer> rowNumbers) {
    <T> List<T> readAll(RowReader.RowMapper<T> mapper) throws SQLException {
      List<T> rows = new ArrayList<>(rowNumbers.size());
      for (int rowNumber : rowNumbers) {
        batchRows.absolute(rowNumber);
        rows.add(batchSql.readRow(batchRows, mapper));
      }
      return rows;
    }
  }

  private final SequencedMap<NamedSql, SequencedSet<SqlParameters>> requests =
      new LinkedHashMap<>();
  private final Map<NamedSql, Map<SqlParameters, Result>> results = new HashMap<>();

  void addRequest(NamedSql query, SqlParameters parameters) {
    if (findResult(query, parameters) == null) {
      requests.computeIfAbsent(query, _ -> new LinkedHashSet<>()).add(parameters);
    }
  }

  boolean isRequested(NamedSql query, SqlParameters parameters) {
    return requests.containsKey(query) && requests.get(query).contains(parameters);
  }

  /** Removes and returns the requests, in the order in which each query was first requested. */
  SequencedMap<NamedSql, List<SqlParameters>> takeRequests() {
    SequencedMap<NamedSql, List<SqlParameters>> taken = new LinkedHashMap<>();
    requests.forEach((query, parameterSets) -> taken.put(query, List.copyOf(parameterSets)));
    requests.clear();
    return taken;
  }

  /** Stores the result of executing {@code batchSql} for {@code parameterSets}. */
  void addResults(
      NamedSql query, List<SqlParameters> parameterSets, NamedSql batchSql, ResultSet batchRows)
      throws SQLException {
    Map<SqlParameters, Result> queryResults = results.computeIfAbsent(query, _ -> new HashMap<>());
    List<Result> added = new ArrayList<>();
    for (SqlParameters parameters : parameterSets) {
      added.add(new Result(batchSql, batchRows, new ArrayList<>(1)));
      queryResults.put(parameters, added.getLast());
    }
    while (batchRows.next()) {
      added.get(batchRows.getInt(BatchSql.ROW_NUMBER) - 1).rowNumbers().add(batchRows.getRow());
    }
  }

  @Nullable Result findResult(NamedSql query, SqlParameters parameters) {
    return results.getOrDefault(query, Map.of()).get(parameters);
  }

  /**
   * Discards the results that a change to a row can affect.
   *
   * @param columns known values of that row. A query that requires another value is not affected.
   */
  void invalidate(Predicate<NamedSql> readsTable, SqlParameters columns) {
    results.forEach((query, queryResults) -> {
      if (readsTable.test(query)) {
        queryResults.keySet().removeIf(parameters -> !parameters.contradicts(columns));
      }
    });
  }

  void clear() {
    requests.clear();
    results.clear();
  }
}
