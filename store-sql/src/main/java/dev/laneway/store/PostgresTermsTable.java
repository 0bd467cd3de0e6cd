package dev.laneway.store;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;

/** A table of {@code tsvector} values with a GIN index. */
record PostgresTermsTable(SqlConnection connection, String name) implements TermsTable {
  /** The number of newest rows that are scanned before the GIN index is used, per requested row. */
  private static final int SCANNED_ROWS_PER_RESULT = 100;

  private static final int MAX_SCANNED_ROWS = 50_000;

  /**
   * The subquery hides the terms from the planner, whose estimates for combined terms are
   * unreliable.
   */
  private static final String MATCHES = "terms @@ (SELECT CAST(:query AS tsquery))";

  private static final RowStatement PUT_MESSAGE = buildUpsert(MESSAGES);
  private static final RowStatement PUT_ENTRY = buildUpsert(HISTORY);

  private static RowStatement buildUpsert(String table) {
    return RowStatement.ofInsert(
        RowStatement.Kind.UPSERT,
        table,
        "id",
        "rowid, terms",
        ":id, array_to_tsvector(string_to_array(:terms, ' '))",
        "ON CONFLICT (rowid) DO UPDATE SET terms = excluded.terms");
  }

  @Override
  public void put(long rowId, Collection<String> terms) {
    connection.writeRow(
        name.equals(MESSAGES) ? PUT_MESSAGE : PUT_ENTRY,
        SqlParameters.of("id", rowId).set("terms", String.join(" ", terms)));
  }

  @Override
  public void delete(long rowId) {
    connection.write("DELETE FROM " + name + " WHERE rowid = :id", SqlParameters.of("id", rowId));
  }

  /**
   * A GIN index is unordered, so it reads every match. Common terms therefore use a bounded scan of
   * the newest rows, and only terms that it does not find often enough use the index.
   */
  @Override
  public List<Long> findRowIds(List<TextQuery.Term> terms, long before, int limit) {
    String query =
        terms.stream()
            .map(term -> "'" + term.text() + (term.isPrefix() ? "':*" : "'"))
            .collect(joining(" & "));
    List<Long> newest =
        connection.queryList(
            "SELECT rowid FROM (SELECT * FROM "
                + name
                + " WHERE rowid < :id ORDER BY rowid DESC LIMIT :scan_limit) AS newest WHERE "
                + MATCHES
                + " ORDER BY rowid DESC LIMIT :limit",
            SqlParameters.of("query", query)
                .set("id", before)
                .set("limit", limit)
                .set(
                    "scan_limit",
                    Math.min((long) limit * SCANNED_ROWS_PER_RESULT, MAX_SCANNED_ROWS)),
            row -> row.getLong("rowid"));
    return newest.size() == limit
        ? newest
        : connection.queryList(
            "SELECT rowid FROM "
                + name
                + " WHERE "
                + MATCHES
                + " AND rowid + 0 < :id ORDER BY rowid + 0 DESC LIMIT :limit",
            SqlParameters.of("query", query).set("id", before).set("limit", limit),
            row -> row.getLong("rowid"));
  }

  /** Does nothing: a dump contains no index, and the server reclaims its own dead rows. */
  @Override
  public void compact() {}
}
