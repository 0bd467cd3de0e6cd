package dev.laneway.store;

import dev.laneway.store.model.StoredMessage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds messages, newest first, in the full-text index and among those that it does not contain
 * yet.
 */
record MessageTextSearch(SqlConnection connection, int limit) {
  /**
   * A running gateway indexes within seconds, so more rows are pending only after a bulk change.
   */
  private static final int MAX_PENDING_ROWS = 5000;

  private record Column(String name, Function<StoredMessage, String> getter) {}

  List<StoredMessage> findByText(String input) {
    return findByWords(
        TextQuery.parse(input),
        new Column("body", message -> message.content().text()),
        term -> term);
  }

  List<StoredMessage> findBySenderName(String input) {
    return findByWords(
        TextQuery.parse(input),
        new Column("sender_name", message -> message.source().senderName()),
        SearchTerms::toNameTerm);
  }

  List<StoredMessage> findByPlatformId(String id) {
    return findMessages(
        List.of(new TextQuery.Term(SearchTerms.toIdTerm(id), false)),
        new Column("platform_id", message -> message.source().id()),
        id::equals);
  }

  private List<StoredMessage> findByWords(
      TextQuery query, Column column, UnaryOperator<String> toIndexTerm) {
    if (query.words().isEmpty()) {
      return List.of();
    }
    List<TextQuery.Term> terms =
        query.listTerms().stream()
            .map(term -> new TextQuery.Term(toIndexTerm.apply(term.text()), term.isPrefix()))
            .toList();
    List<StoredMessage> matches = findMessages(terms, column, query::matches);
    return matches.isEmpty() && !query.matchesPrefixes() && query.withPrefixMatching().hasPrefix()
        ? findByWords(query.withPrefixMatching(), column, toIndexTerm)
        : matches;
  }

  private List<StoredMessage> findMessages(
      List<TextQuery.Term> terms, Column column, Predicate<String> matcher) {
    Stream<Long> pendingIds =
        connection
            .queryList(
                "SELECT messages.id, "
                    + column.name()
                    + " FROM (SELECT message_id FROM search_queue ORDER BY id DESC LIMIT :limit) AS"
                    + " pending JOIN messages ON messages.id = pending.message_id",
                SqlParameters.of("limit", MAX_PENDING_ROWS),
                row ->
                    matcher.test(row.getString(column.name()))
                        ? Optional.of(row.getLong("id"))
                        : Optional.<Long>empty())
            .stream()
            .flatMap(Optional::stream);
    var messages = new SqlMessageTable(connection);
    Stream<StoredMessage> indexed =
        connection
            .getDatabase()
            .getTermsTable(connection, TermsTable.MESSAGES)
            .streamRowIds(terms, Long.MAX_VALUE, limit)
            .flatMap(id -> messages.find(id).stream())
            .filter(message -> matcher.test(column.getter().apply(message)))
            .limit(limit);
    Stream<StoredMessage> pending =
        pendingIds
            .distinct()
            .sorted(Comparator.reverseOrder())
            .limit(limit)
            .flatMap(id -> messages.find(id).stream());
    return Stream.concat(pending, indexed)
        .distinct()
        .sorted(Comparator.comparingLong(StoredMessage::number).reversed())
        .limit(limit)
        .toList();
  }
}
