package dev.laneway.store;

import dev.laneway.store.api.RetentionQueries;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

record SqlRetentionQueries(SqlConnection connection) implements RetentionQueries {
  /**
   * Fences other writers with a new epoch, and excludes the entire history from the model's
   * context.
   */
  private static final String CLAIM_SESSION =
      """
      UPDATE sessions SET epoch = epoch + 1, context_from = last_position + 1, title = '', runtime_state = ''
      WHERE session_key = :session_key AND updated_at = :updated_at
        AND NOT EXISTS (SELECT 1 FROM messages WHERE %s)
        AND NOT EXISTS (SELECT 1 FROM outbox WHERE session_key = :session_key AND %s)
      """
          .formatted(SqlMessageTable.UNFINISHED, SqlOutboxTable.UNSENT);

  private static final String CLEAR_MESSAGE =
      "UPDATE messages SET session_key = '', body = '', quote = '', files = '[]', downloads = '[]',"
          + " notice = '', detail = '' WHERE id = :id";

  /** One file can be as large as thousands of other rows. */
  private static final int MAX_FILES_PER_BATCH = 2;

  private record Candidate(long id, Instant receivedAt, @Nullable Instant endedAt) {}

  @Override
  public Result deleteSession(String key, Instant updatedAt, int limit) {
    if (connection.update(
            CLAIM_SESSION, SqlParameters.of("session_key", key).set("updated_at", updatedAt))
        == 0) {
      return Result.IN_USE;
    }
    if (clearMessages(key, limit) == limit
        || deleteBatch("history", "entry_index", key, limit) == limit
        || deleteBatch("files", "id", key, MAX_FILES_PER_BATCH) == MAX_FILES_PER_BATCH) {
      return Result.MORE;
    }
    var session = SqlParameters.of("session_key", key);
    connection.write(
        "DELETE FROM outbox WHERE message_id = 0 AND session_key = :session_key", session);
    connection.write("DELETE FROM group_context WHERE session_key = :session_key", session);
    connection.write("DELETE FROM button_menus WHERE session_key = :session_key", session);
    connection.write("DELETE FROM sessions WHERE session_key = :session_key", session);
    return Result.DONE;
  }

  private int clearMessages(String sessionKey, int limit) {
    List<Long> ids =
        connection.queryList(
            "SELECT id FROM messages WHERE session_key = :session_key ORDER BY id LIMIT :limit",
            SqlParameters.of("session_key", sessionKey).set("limit", limit),
            row -> row.getLong("id"));
    for (long id : ids) {
      deleteDependentRows(id);
      connection.write(CLEAR_MESSAGE, SqlParameters.of("id", id));
    }
    return ids.size();
  }

  private int deleteBatch(String table, String idColumn, String sessionKey, int limit) {
    return connection.update(
        """
        DELETE FROM %1$s WHERE session_key = :session_key AND %2$s IN
          (SELECT %2$s FROM %1$s WHERE session_key = :session_key ORDER BY %2$s LIMIT :limit)
        """
            .formatted(table, idColumn),
        SqlParameters.of("session_key", sessionKey).set("limit", limit));
  }

  @Override
  public OptionalLong deleteMessages(
      Instant endedBefore, Set<Long> retainedNumbers, long afterNumber, int limit) {
    // The newest row is never deleted, because SQLite would reuse its id.
    List<Candidate> candidates =
        connection.queryList(
            "SELECT id, received_at, ended_at FROM messages WHERE id > :id AND id < (SELECT MAX(id)"
                + " FROM messages) ORDER BY id LIMIT :limit",
            SqlParameters.of("id", afterNumber).set("limit", limit),
            row ->
                new Candidate(
                    row.getLong("id"),
                    row.getInstant("received_at"),
                    row.getNullableInstant("ended_at")));
    for (Candidate message : candidates) {
      if (message.endedAt() != null
          && message.endedAt().isBefore(endedBefore)
          && !retainedNumbers.contains(message.id())
          && !hasOpenOutboxRow(message.id())) {
        deleteDependentRows(message.id());
        connection.write(
            "DELETE FROM messages WHERE id = :id", SqlParameters.of("id", message.id()));
      }
    }
    return candidates.stream().anyMatch(message -> message.receivedAt().isBefore(endedBefore))
        ? OptionalLong.of(candidates.getLast().id())
        : OptionalLong.empty();
  }

  private boolean hasOpenOutboxRow(long messageId) {
    return connection.exists(
        "SELECT 1 FROM outbox WHERE message_id = :message_id AND state <> 'sent' AND discarded = 0"
            + " LIMIT 1",
        SqlParameters.of("message_id", messageId));
  }

  private void deleteDependentRows(long messageId) {
    var message = SqlParameters.of("message_id", messageId);
    connection.write("DELETE FROM outbox WHERE message_id = :message_id", message);
    connection.write("DELETE FROM message_events WHERE message_id = :message_id", message);
    connection.write("DELETE FROM approvals WHERE message_id = :message_id", message);
  }
}
