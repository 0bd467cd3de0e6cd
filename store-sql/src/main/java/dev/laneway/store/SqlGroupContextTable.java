package dev.laneway.store;

import dev.laneway.store.api.GroupContextTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import java.time.Instant;
import java.util.List;

record SqlGroupContextTable(SqlConnection connection) implements GroupContextTable {
  private static final String IN_SESSION =
      "session_key = :session_key AND channel = :channel AND account = :account";
  private static final String COLUMNS =
      "session_key, sent_at, received_at, body, attachment_names, " + MessageColumns.SOURCE;
  private static final String INSERT =
      """
      INSERT INTO group_context (%s, entry_index) VALUES (:%s,
        (SELECT COALESCE(MAX(entry_index), 0) + 1 FROM group_context WHERE %s AND sent_at = :sent_at))
      ON CONFLICT DO NOTHING
      """
          .formatted(COLUMNS, COLUMNS.replace(", ", ", :"), IN_SESSION);
  private static final String TRIM =
      """
      DELETE FROM group_context WHERE %1$s AND (sent_at, entry_index) <=
        (SELECT sent_at, entry_index FROM group_context WHERE %1$s
         ORDER BY sent_at DESC, entry_index DESC LIMIT 1 OFFSET :limit)
      """
          .formatted(IN_SESSION);

  private static final String LIST_PENDING =
      "SELECT * FROM group_context WHERE "
          + IN_SESSION
          + " AND cleared = 0 ORDER BY sent_at, entry_index";

  @Override
  public void add(String sessionKey, Row row) {
    connection.write(
        INSERT,
        MessageColumns.bindSource(
            SqlParameters.of("session_key", sessionKey)
                .set("sent_at", row.sentAt())
                .set("received_at", row.receivedAt())
                .set("body", row.text())
                .set("attachment_names", row.attachmentNames()),
            row.source()));
  }

  @Override
  public void trim(String sessionKey, AccountId account, int limit) {
    connection.write(
        TRIM, SqlParameters.of(account).set("session_key", sessionKey).set("limit", limit));
  }

  @Override
  public void prefetchPending(String sessionKey, AccountId account) {
    connection.prefetch(LIST_PENDING, SqlParameters.of(account).set("session_key", sessionKey));
  }

  @Override
  public List<Row> listPending(String sessionKey, AccountId account) {
    return connection.queryList(
        LIST_PENDING,
        SqlParameters.of(account).set("session_key", sessionKey),
        row ->
            new Row(
                MessageColumns.readSource(row),
                row.getInstant("sent_at"),
                row.getInstant("received_at"),
                row.getString("body"),
                row.getString("attachment_names")));
  }

  @Override
  public void movePending(String fromSessionKey, String toSessionKey, AccountId account) {
    connection.write(
        "UPDATE group_context SET session_key = :target_key WHERE cleared = 0 AND " + IN_SESSION,
        SqlParameters.of(account)
            .set("session_key", fromSessionKey)
            .set("target_key", toSessionKey));
  }

  @Override
  public void updateText(MessageKey key, String text) {
    connection.write(
        "UPDATE group_context SET body = :body WHERE cleared = 0 AND "
            + MessageColumns.KEY_CONDITION,
        MessageColumns.bindKey(key).set("body", text));
  }

  @Override
  public void clear(MessageKey key) {
    connection.write(
        "UPDATE group_context SET cleared = 1, body = '', attachment_names = '' WHERE "
            + MessageColumns.KEY_CONDITION,
        MessageColumns.bindKey(key));
  }

  @Override
  public void deleteReceivedBefore(Instant cutoff) {
    connection.write(
        "DELETE FROM group_context WHERE received_at < :cutoff",
        SqlParameters.of().set("cutoff", cutoff));
  }
}
