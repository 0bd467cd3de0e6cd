package dev.laneway.store;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A SQL statement with {@code :name} parameters, parsed once for each connection. It also caches
 * the result's column indexes, so that access by name costs one hash lookup.
 */
final class NamedSql {
  /** The lookbehind excludes PostgreSQL's {@code ::type} casts. */
  private static final Pattern PARAMETER = Pattern.compile("(?<![:\\w]):([a-z_]+)");

  private static final Pattern WORD = Pattern.compile("[a-z_]+");
  private static final Pattern CHANGED_TABLE =
      Pattern.compile("(?:INSERT INTO|UPDATE|DELETE FROM) (\\w+)");

  /** The tables whose triggers write to {@code search_queue}. */
  private static final Set<String> INDEXED_TABLES = Set.of("messages", "history", "sessions");

  private final String sql;
  private final Set<String> words = new HashSet<>();
  private final @Nullable String changedTable;
  private final String jdbcSql;
  private final List<String> parameterNames;
  private final int distinctParameterCount;
  private Map<String, Integer> columnIndexes = Map.of();

  NamedSql(String sql) {
    Matcher matcher = PARAMETER.matcher(sql);
    parameterNames = matcher.results().map(match -> match.group(1).intern()).toList();
    distinctParameterCount = Set.copyOf(parameterNames).size();
    jdbcSql = matcher.replaceAll("?");
    this.sql = sql;
    WORD.matcher(sql).results().forEach(word -> words.add(word.group()));
    if (words.contains("search_queue")) {
      words.addAll(INDEXED_TABLES);
    }
    Matcher target = CHANGED_TABLE.matcher(sql);
    changedTable = target.find() ? target.group(1) : null;
  }

  /** Returns an INSERT that sets each comma-separated column from the parameter of that name. */
  static String buildInsert(String table, String columns) {
    return "INSERT INTO %s (%s) VALUES (%s)".formatted(table, columns, toParameters(columns));
  }

  /** Returns the parameter of each comma-separated column. */
  static String toParameters(String columns) {
    return columns.replaceAll("\\w+", ":$0");
  }

  /** Replaces each parameter with {@code replacement}, in which {@code $1} is its name. */
  static String replaceParameters(String sql, String replacement) {
    return PARAMETER.matcher(sql).replaceAll(replacement);
  }

  /** Like {@link #buildInsert}, for an UPDATE without its WHERE clause. */
  static String buildUpdate(String table, String columns) {
    return "UPDATE " + table + " SET " + columns.replaceAll("\\w+", "$0 = :$0");
  }

  String getSql() {
    return sql;
  }

  /** Returns the name of each placeholder of {@link #getJdbcSql}. */
  List<String> getParameterNames() {
    return parameterNames;
  }

  /** Returns false if this statement is independent of the writes to {@code table}. */
  boolean usesTable(String table) {
    return words.contains(table);
  }

  /** Returns the target of an INSERT, UPDATE or DELETE. */
  @Nullable String getChangedTable() {
    return changedTable;
  }

  String getJdbcSql() {
    return jdbcSql;
  }

  /**
   * Binds {@code parameters}, whose names must be exactly those of this statement.
   *
   * @param offset the number of placeholders that precede this statement in its batch
   * @return the offset of the next statement
   */
  int bind(PreparedStatement statement, SqlParameters parameters, int offset) throws SQLException {
    if (parameters.size() != distinctParameterCount) {
      throw new IllegalArgumentException(
          "Expected parameters " + parameterNames + " but got " + parameters);
    }
    int index = offset;
    for (String name : parameterNames) {
      statement.setObject(++index, parameters.get(name));
    }
    return index;
  }

  /** Maps all rows of {@code results}, and closes it. */
  <T> List<T> readAll(ResultSet results, RowReader.RowMapper<T> mapper) throws SQLException {
    try (results) {
      List<T> rows = new ArrayList<>();
      while (results.next()) {
        rows.add(readRow(results, mapper));
      }
      return rows;
    }
  }

  /** Maps the current row of {@code results}. */
  <T> T readRow(ResultSet results, RowReader.RowMapper<T> mapper) throws SQLException {
    return mapper.read(new RowReader(results, getColumnIndexes(results)));
  }

  private Map<String, Integer> getColumnIndexes(ResultSet results) throws SQLException {
    if (columnIndexes.isEmpty()) {
      ResultSetMetaData metadata = results.getMetaData();
      Map<String, Integer> indexes = new LinkedHashMap<>();
      for (int index = 1; index <= metadata.getColumnCount(); index++) {
        indexes.put(metadata.getColumnLabel(index).intern(), index);
      }
      columnIndexes = indexes;
    }
    return columnIndexes;
  }
}
