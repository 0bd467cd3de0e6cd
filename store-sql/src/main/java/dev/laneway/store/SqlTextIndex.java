package dev.laneway.store;

import dev.laneway.store.api.TextIndex;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

record SqlTextIndex(SqlConnection connection) implements TextIndex {
  private static final String SELECT_ENTRY =
      "SELECT source.*, sessions.title, COALESCE(history.created_at, sessions.updated_at) AS"
          + " created_at, substr(COALESCE("
          + TextIndexWriter.ENTRY_TEXT
          + ", ''), 1, "
          + SearchTerms.MAX_TEXT_LENGTH
          + ") AS body FROM search_entries AS source"
          + TextIndexWriter.ENTRY_JOINS
          + " WHERE source.id = :id AND sessions.title IS NOT NULL";

  private record IndexedEntry(
      long id, String sessionKey, String title, long position, Instant at, String text) {}

  @Override
  public Page searchSessions(String input, String keyPrefix, long before, int limit) {
    TextQuery wordQuery = TextQuery.parse(input);
    if (wordQuery.words().isEmpty()) {
      return new Page(List.of(), null);
    }
    List<IndexedEntry> wordMatches = findEntries(wordQuery, keyPrefix, before, limit + 1);
    // The choice considers the earlier pages too, so that all pages use the same query.
    boolean hasWordMatch =
        !wordMatches.isEmpty()
            || (before != Long.MAX_VALUE
                && !findEntries(wordQuery, keyPrefix, Long.MAX_VALUE, 1).isEmpty());
    TextQuery query = hasWordMatch ? wordQuery : wordQuery.withPrefixMatching();
    List<IndexedEntry> entries =
        hasWordMatch || !query.hasPrefix()
            ? wordMatches
            : findEntries(query, keyPrefix, before, limit + 1);
    return new Page(
        entries.stream()
            .limit(limit)
            .map(entry ->
                new Match(
                    entry.sessionKey(),
                    entry.title(),
                    entry.position(),
                    entry.at(),
                    query.createExcerpt(entry.text())))
            .toList(),
        entries.size() > limit ? entries.get(limit - 1).id() : null);
  }

  private List<IndexedEntry> findEntries(
      TextQuery query, String keyPrefix, long before, int limit) {
    List<TextQuery.Term> terms = new ArrayList<>(query.listTerms());
    if (!keyPrefix.isEmpty()) {
      terms.add(new TextQuery.Term(TextIndexWriter.toScopeTerm(keyPrefix), false));
    }
    return getTermsTable(TermsTable.HISTORY)
        .streamRowIds(terms, before, limit)
        .flatMap(id -> readEntry(id).stream())
        .filter(entry ->
            entry.sessionKey().startsWith(keyPrefix)
                && query.matches(entry.text())
                && !duplicatesFirstEntry(entry, query))
        .limit(limit)
        .toList();
  }

  /** A default title is the beginning of the first entry, which is a match of its own. */
  private boolean duplicatesFirstEntry(IndexedEntry entry, TextQuery query) {
    return entry.position() == 0
        && connection
            .queryFirst(
                "SELECT body FROM history WHERE session_key = :session_key AND entry_index = 1 AND"
                    + " kind = 'user' AND ref <> ''",
                SqlParameters.of("session_key", entry.sessionKey()),
                row -> row.getString("body"))
            .filter(query::matches)
            .isPresent();
  }

  private Optional<IndexedEntry> readEntry(long id) {
    return connection.queryFirst(
        SELECT_ENTRY,
        SqlParameters.of("id", id),
        row ->
            new IndexedEntry(
                id,
                row.getString("session_key"),
                row.getString("title"),
                row.getLong("entry_index"),
                row.getInstant("created_at"),
                row.getString("body")));
  }

  @Override
  public boolean hasPending() {
    return new TextIndexWriter(connection).hasPending();
  }

  @Override
  public boolean indexPending() {
    return new TextIndexWriter(connection).indexBatch();
  }

  @Override
  public void compact() {
    getTermsTable(TermsTable.MESSAGES).compact();
    getTermsTable(TermsTable.HISTORY).compact();
  }

  private TermsTable getTermsTable(String name) {
    return connection.getDatabase().getTermsTable(connection, name);
  }
}
