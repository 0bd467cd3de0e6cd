package dev.laneway.store;

import dev.laneway.plugin.FileData;
import dev.laneway.store.api.FileTable;
import java.time.Instant;
import java.util.Optional;

record SqlFileTable(SqlConnection connection) implements FileTable {
  private static final String UPSERT =
      NamedSql.buildInsert(
              "files",
              "session_key, id, created_at, name, media_type, content, sender_id, quota_bytes")
          + " ON CONFLICT (session_key, id) DO UPDATE SET name = excluded.name, media_type ="
          + " excluded.media_type, content = excluded.content";

  @Override
  public void put(String sessionKey, String id, FileData file, Instant at) {
    putAttachment(sessionKey, id, file, at, "", 0);
  }

  @Override
  public long sumQuotaBytes(String senderId) {
    return connection
        .queryFirst(
            "SELECT CAST(COALESCE(SUM(quota_bytes), 0) AS BIGINT) AS total FROM files WHERE"
                + " sender_id = :sender_id",
            SqlParameters.of("sender_id", senderId),
            row -> row.getLong("total"))
        .orElseThrow();
  }

  @Override
  public void putAttachment(
      String sessionKey, String id, FileData file, Instant at, String senderId, long quotaBytes) {
    connection.write(
        UPSERT,
        SqlParameters.of("session_key", sessionKey)
            .set("id", id)
            .set("created_at", at)
            .set("name", file.name())
            .set("media_type", file.mediaType())
            .set("content", file.bytes())
            .set("sender_id", senderId)
            .set("quota_bytes", quotaBytes));
  }

  @Override
  public void delete(String sessionKey, String id) {
    connection.write(
        "DELETE FROM files WHERE session_key = :session_key AND id = :id",
        SqlParameters.of("session_key", sessionKey).set("id", id));
  }

  @Override
  public Optional<FileData> get(String sessionKey, String id) {
    return connection.queryFirst(
        "SELECT name, media_type, content FROM files WHERE session_key = :session_key AND id = :id",
        SqlParameters.of("session_key", sessionKey).set("id", id),
        row ->
            new FileData(
                row.getString("name"), row.getString("media_type"), row.getBytes("content")));
  }
}
