package dev.laneway.store;

import java.util.List;

/**
 * A statement that writes one row, and reads no other. Such writes commute unless they have the
 * same key, so a {@link RowBuffer} can merge and reorder them.
 *
 * @param keyNames the parameters that identify the row, in the same order for all of a table's
 *     statements
 * @param batchSql the same statement for all rows of {@link BatchSql#SOURCE}
 */
record RowStatement(Kind kind, String table, List<String> keyNames, String sql, String batchSql) {
  enum Kind {
    /** Adds a row, or has an effect that must not be merged with another. */
    INSERT,
    /** Overwrites columns of a row. */
    UPDATE,
    /** Overwrites columns of a row, and fails unless the row satisfies a condition. */
    CHECKED_UPDATE,
    /** Adds or replaces a row. */
    UPSERT,
    /** Adds a row, or adds its numbers to those of the existing row. */
    SUM
  }

  /** Sets each of the comma-separated {@code columns} from the parameter of that name. */
  static RowStatement ofInsert(String table, String keyNames, String columns) {
    return ofInsert(Kind.INSERT, table, keyNames, columns, NamedSql.toParameters(columns), "");
  }

  static RowStatement ofInsert(
      Kind kind,
      String table,
      String keyNames,
      String columns,
      String values,
      String conflictClause) {
    String target = "INSERT INTO %s (%s)".formatted(table, columns);
    return new RowStatement(
        kind,
        table,
        splitNames(keyNames),
        "%s VALUES (%s) %s".formatted(target, values, conflictClause),
        "%s SELECT %s FROM %s %s".formatted(target, values, BatchSql.SOURCE, conflictClause));
  }

  static RowStatement ofUpdate(String table, String keyName, String columns) {
    return ofUpdate(Kind.UPDATE, table, keyName, columns, "", "");
  }

  static RowStatement ofCheckedUpdate(
      String table, String keyName, String columns, String condition) {
    return ofUpdate(
        Kind.CHECKED_UPDATE,
        table,
        keyName,
        columns,
        " AND " + condition,
        " RETURNING " + BatchSql.ROW_NUMBER);
  }

  private static RowStatement ofUpdate(
      Kind kind, String table, String keyName, String columns, String condition, String returning) {
    String update = NamedSql.buildUpdate(table, columns);
    String where = " WHERE %1$s = :%1$s%2$s".formatted(keyName, condition);
    return new RowStatement(
        kind,
        table,
        List.of(keyName),
        update + where,
        update + " FROM " + BatchSql.SOURCE + where + returning);
  }

  /** Evaluates {@code functionCall}, which changes one row of the system view {@code view}. */
  static RowStatement ofCall(String view, String keyName, String functionCall) {
    String select = "SELECT " + functionCall;
    return new RowStatement(
        Kind.INSERT, view, List.of(keyName), select, select + " FROM " + BatchSql.SOURCE);
  }

  private static List<String> splitNames(String names) {
    return List.of(names.split(", "));
  }
}
