package dev.laneway.store;

import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.RetryAfterTable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

record SqlRetryAfterTable(SqlConnection connection) implements RetryAfterTable {
  private static final String UPSERT =
      NamedSql.buildInsert(
              "retry_after_deadlines",
              "expires_at, channel, account, chat, duration_ms, whole_account")
          + " ON CONFLICT (expires_at, channel, account, chat) DO UPDATE SET duration_ms ="
          + " excluded.duration_ms, whole_account = excluded.whole_account";

  @Override
  public void put(Deadline deadline) {
    connection.write(
        UPSERT,
        SqlParameters.of(deadline.chat().account())
            .set("chat", deadline.chat().chat())
            .set("expires_at", deadline.expiresAt())
            .set("duration_ms", deadline.duration())
            .set("whole_account", deadline.wholeAccount()));
  }

  @Override
  public void deleteExpired(Instant now) {
    connection.write(
        "DELETE FROM retry_after_deadlines WHERE expires_at <= :now",
        SqlParameters.of().set("now", now));
  }

  @Override
  public List<Deadline> listActive(Instant now) {
    return connection.queryList(
        "SELECT * FROM retry_after_deadlines WHERE expires_at > :now ORDER BY expires_at",
        SqlParameters.of().set("now", now),
        row ->
            new Deadline(
                new OutboxTable.ChatKey(row.getAccount(), row.getString("chat")),
                row.getBoolean("whole_account"),
                Duration.ofMillis(row.getLong("duration_ms")),
                row.getInstant("expires_at")));
  }
}
