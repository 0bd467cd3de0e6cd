package dev.laneway.store;

import dev.laneway.plugin.session.Conversations;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.SessionTable;
import dev.laneway.store.model.QueueOverride;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record SqlSessionTable(SqlConnection connection) implements SessionTable {
  static final String FIND = "SELECT * FROM sessions WHERE session_key = :session_key";

  private static final String MUTABLE_COLUMNS =
      "title, updated_at, epoch, last_position, context_from, mode, debounce_ms, cap, drop_policy,"
          + " model, runtime_state, reasoning_effort, input_tokens, output_tokens,"
          + " cache_read_tokens, cache_write_tokens, reasoning_tokens";
  private static final RowStatement INSERT =
      RowStatement.ofInsert("sessions", "session_key", "session_key, " + MUTABLE_COLUMNS);
  private static final RowStatement UPDATE =
      RowStatement.ofCheckedUpdate(
          "sessions", "session_key", MUTABLE_COLUMNS, "epoch = :expected_epoch");

  /**
   * Tests the prefix on an expression, so that the planner scans the update-time index up to the
   * limit instead of sorting every session that has the prefix.
   */
  private static final String LIST =
      """
      SELECT * FROM sessions WHERE (updated_at, session_key) < (:updated_at, :session_key)
        AND session_key || '' >= :lower_bound AND session_key || '' < :upper_bound
      ORDER BY updated_at DESC, session_key DESC LIMIT :limit\
      """;

  @Override
  public Optional<SessionRow> find(String key) {
    return connection.queryFirst(
        FIND, SqlParameters.of("session_key", key), SqlSessionTable::readSession);
  }

  @Override
  public void insert(SessionRow row) {
    connection.writeRow(INSERT, bindSession(row));
  }

  @Override
  public void update(SessionRow row, long expectedEpoch) {
    connection.writeRow(
        new RowWrite(
            UPDATE,
            bindSession(row).set("expected_epoch", expectedEpoch),
            () ->
                "session "
                    + row.key()
                    + " was changed or removed by another writer (expected epoch "
                    + expectedEpoch
                    + ")"));
  }

  @Override
  public List<SessionRow> list(String keyPrefix, Conversations.@Nullable Cursor after, int limit) {
    SqlParameters cursor =
        after == null
            ? SqlParameters.of("session_key", "").set("updated_at", Long.MAX_VALUE)
            : SqlParameters.of("session_key", after.key()).set("updated_at", after.updatedAt());
    return connection.queryList(
        LIST, cursor.setPrefixRange(keyPrefix).set("limit", limit), SqlSessionTable::readSession);
  }

  private static SqlParameters bindSession(SessionRow row) {
    QueueOverride override = row.override();
    return SqlUsageTable.bindUsage(SqlParameters.of("session_key", row.key()), row.usage())
        .set("title", row.title())
        .set("updated_at", row.updatedAt())
        .set("epoch", row.epoch())
        .set("last_position", row.lastPosition())
        .set("context_from", row.contextFrom())
        .set("mode", StoredCodes.QUEUE_MODE, override.mode())
        .set("debounce_ms", override.debounce())
        .setNullableNumber("cap", override.cap())
        .set("drop_policy", StoredCodes.DROP_POLICY, override.drop())
        .set("model", row.model())
        .set("runtime_state", row.runtimeState())
        .set("reasoning_effort", StoredCodes.REASONING_EFFORT, row.reasoningEffort());
  }

  static SessionRow readSession(RowReader row) throws SQLException {
    return new SessionRow(
        row.getString("session_key"),
        row.getString("title"),
        row.getInstant("updated_at"),
        row.getLong("epoch"),
        row.getLong("last_position"),
        row.getLong("context_from"),
        readOverride(row),
        row.getString("model"),
        row.getNullableEnum("reasoning_effort", StoredCodes.REASONING_EFFORT),
        row.getString("runtime_state"),
        SqlUsageTable.readUsage(row));
  }

  private static QueueOverride readOverride(RowReader row) throws SQLException {
    Long debounceMillis = row.getNullableLong("debounce_ms");
    Long cap = row.getNullableLong("cap");
    return new QueueOverride(
        row.getNullableEnum("mode", StoredCodes.QUEUE_MODE),
        debounceMillis == null ? null : Duration.ofMillis(debounceMillis),
        cap == null ? null : cap.intValue(),
        row.getNullableEnum("drop_policy", StoredCodes.DROP_POLICY));
  }
}
