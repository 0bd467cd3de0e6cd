package dev.laneway.store.api;

import java.time.Instant;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Deletes finished data in bounded batches. Unfinished messages and unsent rows are never deleted.
 */
public interface RetentionQueries {
  /** The result of one deletion batch. */
  enum Result {
    DONE,
    /** Rows remain, so call again. They are already excluded from the model's context. */
    MORE,
    /**
     * The session has unfinished messages or an unsent reply, or was updated after {@code
     * updatedAt}. Nothing was deleted.
     */
    IN_USE
  }

  /**
   * Deletes one batch of an unloaded session's rows. Its messages keep their key and outcome, so
   * that a redelivery is still deduplicated, and lose their content and session key.
   *
   * @param updatedAt the session's update time when its deletion was requested
   */
  Result deleteSession(String key, Instant updatedAt, int limit);

  /**
   * Deletes messages that ended before {@code endedBefore}, with their outbox rows, unless one of
   * those rows is open.
   *
   * @param afterNumber the number that the previous call returned; 0 for the first call
   * @param limit the maximum number of messages to scan
   * @return the cursor for the next call; empty if no later message can be old enough
   */
  OptionalLong deleteMessages(
      Instant endedBefore, Set<Long> retainedNumbers, long afterNumber, int limit);
}
