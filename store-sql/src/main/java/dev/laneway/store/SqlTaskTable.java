package dev.laneway.store;

import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskSpec;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

record SqlTaskTable(SqlConnection connection) implements TaskTable {
  private static final String TABLE = "tasks";
  private static final String INSERT =
      NamedSql.buildInsert(
          TABLE,
          "id, kind, label, session_key, parent_message_id, depth, prompt_id, created_at, "
              + MessageColumns.OWNER);
  private static final String MARK_ENDED =
      NamedSql.buildUpdate(TABLE, "end_sequence, outcome, reason") + " WHERE id = :id";
  private static final String SESSION_EPOCH =
      "COALESCE((SELECT epoch FROM sessions WHERE session_key = :session_key), 0)";
  private static final String UPSERT_WAIT =
      """
      INSERT INTO task_waits (session_key, epoch, task_id, awaited_session_key)
      VALUES (:session_key, %s, :task_id, :awaited_session_key)
      ON CONFLICT (session_key) DO UPDATE SET epoch = excluded.epoch, task_id = excluded.task_id,
        awaited_session_key = excluded.awaited_session_key
      """
          .formatted(SESSION_EPOCH);

  @Override
  public StoredTask insert(TaskSpec spec, String messageId, Instant createdAt) {
    long id = new Counters(connection).allocateId(TABLE);
    connection.write(
        INSERT,
        MessageColumns.bindOwner(SqlParameters.of("id", id), spec.owner())
            .set("kind", StoredCodes.TASK_KIND, spec.kind())
            .set("label", spec.label())
            .set("session_key", spec.sessionKey())
            .set("parent_message_id", spec.parentMessageNumber())
            .set("depth", spec.depth())
            .set("prompt_id", messageId)
            .set("created_at", createdAt));
    return new StoredTask(id, spec, messageId, createdAt, null);
  }

  @Override
  public void markEnded(long id, StoredTask.Result result) {
    long sequence = new Counters(connection).allocateId("ended_tasks");
    connection.write(
        MARK_ENDED,
        SqlParameters.of("id", id)
            .set("end_sequence", sequence)
            .set("outcome", StoredCodes.OUTCOME, result.outcome())
            .set("reason", result.reason()));
    connection.write(
        "DELETE FROM tasks WHERE end_sequence <= :end_sequence",
        SqlParameters.of("end_sequence", sequence - MAX_ENDED_TASKS));
  }

  @Override
  public Optional<StoredTask> findUnfinished(long id) {
    return queryTasks("id = :id AND end_sequence IS NULL", SqlParameters.of("id", id)).stream()
        .findFirst();
  }

  @Override
  public List<StoredTask> listUnfinished(int limit) {
    return queryTasks(
        "end_sequence IS NULL ORDER BY id LIMIT :limit", SqlParameters.of("limit", limit));
  }

  @Override
  public List<StoredTask> listUnfinishedByOwner(String sessionKey) {
    return queryTasks(
        "owner_session_key = :session_key AND end_sequence IS NULL ORDER BY id",
        SqlParameters.of("session_key", sessionKey));
  }

  @Override
  public List<StoredTask> listEnded() {
    return queryTasks("end_sequence IS NOT NULL ORDER BY end_sequence DESC", SqlParameters.of());
  }

  @Override
  public void putWait(Wait wait) {
    connection.write(
        UPSERT_WAIT, bindWaitKey(wait).set("awaited_session_key", wait.awaitedSessionKey()));
  }

  @Override
  public Optional<Wait> findWait(String sessionKey) {
    return connection.queryFirst(
        "SELECT * FROM task_waits WHERE session_key = :session_key AND epoch = " + SESSION_EPOCH,
        SqlParameters.of("session_key", sessionKey),
        row -> new Wait(sessionKey, row.getLong("task_id"), row.getString("awaited_session_key")));
  }

  @Override
  public void deleteWait(Wait wait) {
    connection.write(
        "DELETE FROM task_waits WHERE session_key = :session_key AND task_id = :task_id",
        bindWaitKey(wait));
  }

  private static SqlParameters bindWaitKey(Wait wait) {
    return SqlParameters.of("session_key", wait.sessionKey()).set("task_id", wait.taskId());
  }

  private List<StoredTask> queryTasks(String condition, SqlParameters parameters) {
    return new Quarantine(connection, TABLE)
        .queryList(condition, parameters, SqlTaskTable::readTask);
  }

  private static StoredTask readTask(RowReader row) throws SQLException {
    var spec =
        new TaskSpec(
            row.getEnum("kind", StoredCodes.TASK_KIND),
            row.getString("label"),
            MessageColumns.readOwner(row),
            row.getString("session_key"),
            row.getLong("parent_message_id"),
            row.getInt("depth"));
    Outcome outcome = row.getNullableEnum("outcome", StoredCodes.OUTCOME);
    return new StoredTask(
        row.getLong("id"),
        spec,
        row.getString("prompt_id"),
        row.getInstant("created_at"),
        outcome == null ? null : new StoredTask.Result(outcome, row.getString("reason")));
  }
}
