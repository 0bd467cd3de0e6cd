package dev.laneway.store.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The full-text index of messages, history entries and session titles.
 *
 * <p>A change to one of those rows only queues it, so a turn does not pay for indexing. A query
 * matches the texts that contain all of its words, in any order, case and accents. If no text does,
 * its last word matches as a prefix. A query has no operators.
 */
public interface TextIndex {
  /**
   * A matching history entry or title.
   *
   * @param position the entry's position in its session; 0 if the title matches
   * @param excerpt one line of the text around the first match
   */
  record Match(String sessionKey, String title, long position, Instant at, String excerpt) {}

  /**
   * Matches, newest first.
   *
   * @param nextBefore the {@code before} argument for the next page; null on the last page
   */
  record Page(List<Match> matches, @Nullable Long nextBefore) {}

  /**
   * Searches the titles and the user and assistant entries that are indexed.
   *
   * @param keyPrefix empty for all sessions, or the first three segments of the session keys to
   *     search, such as {@code agent:main:guest-1:}
   * @param before {@link Long#MAX_VALUE} for the first page
   */
  Page searchSessions(String query, String keyPrefix, long before, int limit);

  /** Returns true if a changed row is not indexed yet. */
  boolean hasPending();

  /**
   * Indexes one bounded batch of changed rows, unless another node is doing so.
   *
   * @return true if changed rows remain
   */
  boolean indexPending();

  /**
   * Rewrites the index without the terms of deleted text, which SQLite otherwise retains until it
   * merges their segments. The cost is linear in the size of the index.
   */
  void compact();
}
