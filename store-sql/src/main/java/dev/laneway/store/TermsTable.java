package dev.laneway.store;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A table of the database's full-text search, which maps terms to row ids. */
interface TermsTable {
  /** Holds the terms of messages, by message id. */
  String MESSAGES = "search_message_terms";

  /** Holds the terms of history entries and titles, by their id in {@code search_entries}. */
  String HISTORY = "search_history_terms";

  /** Inserts or replaces the terms of a row. */
  void put(long rowId, Collection<String> terms);

  void delete(long rowId);

  /**
   * Returns the highest row ids below {@code before} that have all {@code terms}, in descending
   * order.
   */
  List<Long> findRowIds(List<TextQuery.Term> terms, long before, int limit);

  /** See {@link dev.laneway.store.api.TextIndex#compact}. */
  void compact();

  /**
   * Streams all the row ids that {@link #findRowIds} would find, reading {@code batchSize} at a
   * time.
   */
  default Stream<Long> streamRowIds(List<TextQuery.Term> terms, long before, int batchSize) {
    return Stream.iterate(
            findRowIds(terms, before, batchSize),
            batch -> !batch.isEmpty(),
            batch ->
                batch.size() < batchSize
                    ? List.of()
                    : findRowIds(terms, batch.getLast(), batchSize))
        .flatMap(List::stream);
  }
}
