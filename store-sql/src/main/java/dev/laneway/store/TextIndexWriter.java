package dev.laneway.store;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the changes in {@code search_queue} to the full-text index. */
record TextIndexWriter(SqlConnection connection) {
  private static final Logger log = LoggerFactory.getLogger(TextIndexWriter.class);
  private static final int MAX_BATCH_ROWS = 500;
  private static final int MAX_BATCH_BYTES = 256 << 10;
  private static final int BATCHES_PER_LOG_LINE = 400;

  /** Selects the text of the entry or title that the columns of {@code source} identify. */
  static final String ENTRY_TEXT =
      "CASE WHEN source.entry_index = 0 THEN sessions.title ELSE history.body END";

  /** Omits tool results, summaries and the gateway's own prompts, which a chat does not display. */
  static final String ENTRY_JOINS =
      """
       LEFT JOIN sessions ON sessions.session_key = source.session_key
      LEFT JOIN history ON history.session_key = source.session_key AND history.entry_index = source.entry_index
        AND (history.kind IN ('assistant', 'unfinished') OR (history.kind = 'user' AND history.ref <> ''))
      """;

  private static final String BATCH =
      " FROM (SELECT * FROM search_queue WHERE id > :id ORDER BY id LIMIT :limit) AS source"
          + " LEFT JOIN messages ON messages.id = source.message_id"
          + ENTRY_JOINS;
  private static final String TEXT = "COALESCE(messages.body, " + ENTRY_TEXT + ", '')";
  private static final String SELECT_SIZES =
      "SELECT COALESCE(octet_length(messages.body), octet_length(history.body), 0) AS byte_count"
          + BATCH
          + " ORDER BY source.id";
  private static final String SELECT_CHANGES =
      "SELECT source.*, entry.id AS entry_id, messages.sender_name, messages.platform_id, substr("
          + TEXT
          + ", 1, "
          + SearchTerms.MAX_TEXT_LENGTH
          + ") AS body"
          + BATCH
          + " LEFT JOIN search_entries AS entry ON entry.session_key = source.session_key AND"
          + " entry.entry_index = source.entry_index ORDER BY source.id";

  private static final RowStatement INSERT_ENTRY =
      RowStatement.ofInsert("search_entries", "id", "id, session_key, entry_index");

  /** A queued row with its current terms, which are empty if it was deleted. */
  private sealed interface Change {}

  private record MessageChange(long messageId, Set<String> terms) implements Change {}

  private record EntryChange(
      String sessionKey, long entryIndex, @Nullable Long entryId, Set<String> terms)
      implements Change {}

  /** Returns the term of the sessions whose keys share the first three segments of {@code key}. */
  static String toScopeTerm(String key) {
    return SearchTerms.toIdTerm(Stream.of(key.split(":", 4)).limit(3).collect(joining(":")));
  }

  boolean hasPending() {
    return connection.exists("SELECT id FROM search_queue ORDER BY id LIMIT 1", SqlParameters.of());
  }

  /** Indexes every queued row in the current transaction. No other writer may be active. */
  void indexAll() {
    // PostgreSQL would rescan the rows that this transaction has deleted, so a cursor skips them.
    List<Long> queueIds = indexRowsAfter(0);
    for (int batchCount = 1; !queueIds.isEmpty(); batchCount++) {
      if (batchCount % BATCHES_PER_LOG_LINE == 0) {
        log.info("Building the search index: {} rows done", queueIds.getLast());
      }
      queueIds = indexRowsAfter(queueIds.getLast());
    }
    connection.write("DELETE FROM search_queue", SqlParameters.of());
  }

  /** See {@link dev.laneway.store.api.TextIndex#indexPending}. */
  boolean indexBatch() {
    if (!connection.getDatabase().tryAcquireTransactionLock(connection, "search")) {
      return true;
    }
    deleteQueued(indexRowsAfter(0));
    return hasPending();
  }

  /** Deletes each run of consecutive {@code ids}. Another node can still commit an id in a gap. */
  private void deleteQueued(List<Long> ids) {
    for (int start = 0, end = 1; end <= ids.size(); end++) {
      if (end == ids.size() || ids.get(end) != ids.get(end - 1) + 1) {
        connection.write(
            "DELETE FROM search_queue WHERE id BETWEEN :first_id AND :last_id",
            SqlParameters.of("first_id", ids.get(start)).set("last_id", ids.get(end - 1)));
        start = end;
      }
    }
  }

  /** Indexes one batch of the queue, and returns its ids in ascending order. */
  private List<Long> indexRowsAfter(long afterId) {
    var rows =
        connection.queryList(
            SELECT_CHANGES,
            SqlParameters.of("id", afterId).set("limit", computeBatchSize(afterId)),
            row -> Map.entry(row.getLong("id"), readChange(row)));
    long lastEntryId =
        connection
            .queryList(
                "SELECT COALESCE(MAX(id), 0) AS id FROM search_entries",
                SqlParameters.of(),
                row -> row.getLong("id"))
            .getFirst();
    // A row that was queued twice yields equal changes, because both are read in one statement.
    for (Change change : rows.stream().map(Map.Entry::getValue).distinct().toList()) {
      switch (change) {
        case MessageChange message ->
            writeTerms(TermsTable.MESSAGES, message.messageId(), message.terms());
        case EntryChange entry -> writeEntry(entry, ++lastEntryId);
      }
    }
    return rows.stream().map(Map.Entry::getKey).toList();
  }

  private int computeBatchSize(long afterId) {
    List<Long> sizes =
        connection.queryList(
            SELECT_SIZES,
            SqlParameters.of("id", afterId).set("limit", MAX_BATCH_ROWS),
            row -> row.getLong("byte_count"));
    int rowCount = 0;
    for (long byteCount = 0; rowCount < sizes.size() && byteCount < MAX_BATCH_BYTES; rowCount++) {
      byteCount += sizes.get(rowCount);
    }
    return rowCount;
  }

  private static Change readChange(RowReader row) throws SQLException {
    Set<String> terms = SearchTerms.extractTerms(row.getString("body"));
    Long messageId = row.getNullableLong("message_id");
    if (messageId == null) {
      String sessionKey = row.getString("session_key");
      if (!terms.isEmpty()) {
        terms.add(toScopeTerm(sessionKey));
      }
      return new EntryChange(
          sessionKey, row.getLong("entry_index"), row.getNullableLong("entry_id"), terms);
    }
    String platformId = row.getNullableString("platform_id");
    if (platformId != null) {
      terms.add(SearchTerms.toIdTerm(platformId));
      SearchTerms.extractTerms(row.getString("sender_name"))
          .forEach(term -> terms.add(SearchTerms.toNameTerm(term)));
    }
    return new MessageChange(messageId, terms);
  }

  private void writeEntry(EntryChange entry, long unusedId) {
    Long existingId = entry.entryId();
    if (existingId != null) {
      writeTerms(TermsTable.HISTORY, existingId, entry.terms());
      if (entry.terms().isEmpty()) {
        connection.write(
            "DELETE FROM search_entries WHERE id = :id", SqlParameters.of("id", existingId));
      }
    } else if (!entry.terms().isEmpty()) {
      connection.writeRow(
          INSERT_ENTRY,
          SqlParameters.of("id", unusedId)
              .set("session_key", entry.sessionKey())
              .set("entry_index", entry.entryIndex()));
      writeTerms(TermsTable.HISTORY, unusedId, entry.terms());
    }
  }

  private void writeTerms(String tableName, long rowId, Set<String> terms) {
    TermsTable table = connection.getDatabase().getTermsTable(connection, tableName);
    if (terms.isEmpty()) {
      table.delete(rowId);
    } else {
      table.put(rowId, terms);
    }
  }
}
