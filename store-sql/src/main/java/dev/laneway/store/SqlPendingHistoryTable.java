package dev.laneway.store;

import dev.laneway.store.api.PendingHistoryTable;
import java.util.List;

record SqlPendingHistoryTable(SqlConnection connection) implements PendingHistoryTable {
  private static final String TABLE = "pending_history";
  private static final String INSERT =
      NamedSql.buildInsert(TABLE, "id, session_key, file_ids, body");

  @Override
  public long allocateId() {
    return new Counters(connection).allocateId(TABLE);
  }

  @Override
  public void insert(PendingEntry entry) {
    connection.write(
        INSERT,
        SqlParameters.of("id", entry.id())
            .set("session_key", entry.sessionKey())
            .set("file_ids", JsonArrayCodec.FILE_IDS, entry.fileIds())
            .set("body", entry.text()));
  }

  @Override
  public void delete(long id) {
    connection.write("DELETE FROM pending_history WHERE id = :id", SqlParameters.of("id", id));
  }

  @Override
  public List<PendingEntry> listBySession(String sessionKey) {
    return new Quarantine(connection, TABLE)
        .queryList(
            "session_key = :session_key ORDER BY id",
            SqlParameters.of("session_key", sessionKey),
            row ->
                new PendingEntry(
                    row.getLong("id"),
                    sessionKey,
                    row.getString("body"),
                    row.getList("file_ids", JsonArrayCodec.FILE_IDS)));
  }

  @Override
  public List<String> listSessions(int limit) {
    return connection.queryList(
        "SELECT session_key FROM pending_history GROUP BY session_key ORDER BY MIN(id) LIMIT"
            + " :limit",
        SqlParameters.of("limit", limit),
        row -> row.getString("session_key"));
  }
}
