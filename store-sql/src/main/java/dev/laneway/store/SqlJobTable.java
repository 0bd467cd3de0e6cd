package dev.laneway.store;

import dev.laneway.store.api.JobTable;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.StoredJob;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

record SqlJobTable(SqlConnection connection) implements JobTable {
  private static final String TABLE = "cron_jobs";
  private static final String INSERT =
      NamedSql.buildInsert(
          TABLE,
          "id, next_fire_at, last_task_id, name, schedule_kind, schedule_value, time_zone,"
              + " created_at, mode, agent_id, created_by_agent, body, "
              + MessageColumns.OWNER);
  private static final String UPDATE =
      NamedSql.buildUpdate(TABLE, "next_fire_at, last_task_id") + " WHERE id = :id";

  @Override
  public StoredJob insert(Job job, Instant nextFireAt) {
    var stored = new StoredJob(new Counters(connection).allocateId(TABLE), job, nextFireAt, 0);
    Schedule schedule = job.schedule();
    connection.write(
        INSERT,
        MessageColumns.bindOwner(bindState(stored), job.owner())
            .set("name", job.name())
            .set("schedule_kind", StoredCodes.SCHEDULE_KIND, schedule.kind())
            .set("schedule_value", schedule.value())
            .set("time_zone", schedule.timeZone())
            .set("created_at", schedule.createdAt())
            .set("mode", StoredCodes.JOB_MODE, job.mode())
            .set("agent_id", job.agentId())
            .set("created_by_agent", job.createdByAgent())
            .set("body", job.text()));
    return stored;
  }

  @Override
  public void update(StoredJob job) {
    connection.write(UPDATE, bindState(job));
  }

  @Override
  public void delete(long id) {
    connection.write("DELETE FROM cron_jobs WHERE id = :id", SqlParameters.of("id", id));
    new Quarantine(connection, TABLE).deleteContent(id);
  }

  @Override
  public Optional<StoredJob> find(long id) {
    return queryJobs("id = :id", SqlParameters.of("id", id)).stream().findFirst();
  }

  @Override
  public List<StoredJob> listAll() {
    return queryJobs("id > 0 ORDER BY id", SqlParameters.of());
  }

  @Override
  public List<StoredJob> listBySender(String senderId) {
    return queryJobs("sender_id = :sender_id ORDER BY id", SqlParameters.of("sender_id", senderId));
  }

  @Override
  public List<Long> listNextIds(int limit) {
    return connection.queryList(
        "SELECT id FROM cron_jobs WHERE next_fire_at IS NOT NULL ORDER BY next_fire_at, id LIMIT"
            + " :limit",
        SqlParameters.of("limit", limit),
        row -> row.getLong("id"));
  }

  @Override
  public void quarantine(long id) {
    new Quarantine(connection, TABLE).moveRow(id);
  }

  @Override
  public SequencedMap<Long, String> listQuarantined() {
    return new Quarantine(connection, TABLE).listContents();
  }

  private List<StoredJob> queryJobs(String condition, SqlParameters parameters) {
    return new Quarantine(connection, TABLE).queryList(condition, parameters, SqlJobTable::readJob);
  }

  private static SqlParameters bindState(StoredJob job) {
    return SqlParameters.of("id", job.id())
        .set("next_fire_at", job.nextFireAt())
        .set("last_task_id", job.lastTaskId());
  }

  private static StoredJob readJob(RowReader row) throws SQLException {
    var schedule =
        new Schedule(
            row.getEnum("schedule_kind", StoredCodes.SCHEDULE_KIND),
            row.getString("schedule_value"),
            row.getString("time_zone"),
            row.getInstant("created_at"));
    var job =
        new Job(
            row.getString("name"),
            schedule,
            row.getEnum("mode", StoredCodes.JOB_MODE),
            row.getString("body"),
            MessageColumns.readOwner(row),
            row.getString("agent_id"),
            row.getBoolean("created_by_agent"));
    return new StoredJob(
        row.getLong("id"),
        job,
        row.getNullableInstant("next_fire_at"),
        row.getLong("last_task_id"));
  }
}
