package dev.laneway.store;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A contentless FTS5 table. */
record SqliteTermsTable(SqlConnection connection, String name) implements TermsTable {
  private static final int MAX_COMPLETIONS = 250;

  @Override
  public void put(long rowId, Collection<String> terms) {
    connection.write(
        "INSERT OR REPLACE INTO " + name + " (rowid, terms) VALUES (:id, :terms)",
        SqlParameters.of("id", rowId).set("terms", String.join(" ", terms)));
  }

  @Override
  public void delete(long rowId) {
    connection.write("DELETE FROM " + name + " WHERE rowid = :id", SqlParameters.of("id", rowId));
  }

  @Override
  public List<Long> findRowIds(List<TextQuery.Term> terms, long before, int limit) {
    String query = terms.stream().map(this::formatTerm).collect(joining(" AND "));
    return connection.queryList(
        "SELECT rowid AS id FROM %1$s WHERE %1$s MATCH :query AND rowid < :id ORDER BY rowid DESC LIMIT :limit"
            .formatted(name),
        SqlParameters.of("query", query).set("id", before).set("limit", limit),
        row -> row.getLong("id"));
  }

  @Override
  public void compact() {
    connection.write(
        "INSERT INTO %1$s (%1$s) VALUES ('optimize')".formatted(name), SqlParameters.of());
  }

  /**
   * FTS5 reads every row of a prefix query before it returns the first, but streams a disjunction.
   */
  private String formatTerm(TextQuery.Term term) {
    List<String> completions = term.isPrefix() ? listCompletions(term.text()) : List.of();
    if (completions.size() > MAX_COMPLETIONS) {
      return '"' + term.text() + "\"*";
    }
    // A prefix without completions is looked up as a term that cannot exist.
    List<String> alternatives = term.isPrefix() ? completions : List.of(term.text());
    return alternatives.isEmpty()
        ? "\"§\""
        : alternatives.stream().collect(joining("\" OR \"", "(\"", "\")"));
  }

  /**
   * Skip-scans the vocabulary, with one seek for each term, and stops after {@link
   * #MAX_COMPLETIONS} + 1.
   */
  private List<String> listCompletions(String prefix) {
    return Stream.iterate(
            findFirstTerm(prefix + "\1"),
            term -> term.startsWith(prefix),
            term -> findFirstTerm(term + "\1"))
        .limit(MAX_COMPLETIONS + 1)
        .toList();
  }

  /** Returns the first term at or after {@code lowerBound}, or an empty string if there is none. */
  private String findFirstTerm(String lowerBound) {
    return connection
        .queryFirst(
            "SELECT term FROM " + name + "_vocabulary WHERE term >= :term LIMIT 1",
            SqlParameters.of("term", lowerBound),
            row -> row.getString("term"))
        .orElse("");
  }
}
