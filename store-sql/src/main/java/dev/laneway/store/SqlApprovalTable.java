package dev.laneway.store;

import dev.laneway.store.api.ApprovalTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

record SqlApprovalTable(SqlConnection connection) implements ApprovalTable {
  private static final String SELECT = "SELECT * FROM approvals WHERE ";
  private static final String INSERT =
      NamedSql.buildInsert(
          "approvals",
          "id, session_key, message_id, requester, call_id, tool, body, created_at, expires_at,"
              + " state, decided_by, decided_at, consumed");

  @Override
  public void insert(Row row) {
    connection.write(
        INSERT,
        SqlParameters.of("id", row.id())
            .set("session_key", row.sessionKey())
            .set("message_id", row.messageNumber())
            .set("requester", row.requester())
            .set("call_id", row.request().callId())
            .set("tool", row.request().tool())
            .set("body", row.request().text())
            .set("created_at", row.createdAt())
            .set("expires_at", row.expiresAt())
            .set("state", StoredCodes.APPROVAL_STATE, row.state())
            .set("decided_by", row.decidedBy())
            .set("decided_at", row.decidedAt())
            .set("consumed", row.consumed()));
  }

  @Override
  public Optional<Row> find(long id) {
    return connection.queryFirst(
        SELECT + "id = :id", SqlParameters.of("id", id), SqlApprovalTable::readRow);
  }

  @Override
  public Optional<Row> findUnconsumed(String sessionKey) {
    return connection.queryFirst(
        SELECT + "session_key = :session_key AND consumed = 0",
        SqlParameters.of("session_key", sessionKey),
        SqlApprovalTable::readRow);
  }

  @Override
  public List<Row> listPending() {
    return connection.queryList(
        SELECT + "state = 'pending' ORDER BY id", SqlParameters.of(), SqlApprovalTable::readRow);
  }

  @Override
  public List<Row> listForMessage(long messageNumber) {
    return connection.queryList(
        SELECT + "message_id = :message_id ORDER BY id",
        SqlParameters.of("message_id", messageNumber),
        SqlApprovalTable::readRow);
  }

  @Override
  public boolean decide(long id, State state, String decidedBy, Instant now) {
    return connection.update(
            "UPDATE approvals SET state = :state, decided_by = :decided_by, decided_at ="
                + " :decided_at WHERE id = :id AND state = 'pending'",
            SqlParameters.of("id", id)
                .set("state", StoredCodes.APPROVAL_STATE, state)
                .set("decided_by", decidedBy)
                .set("decided_at", now))
        > 0;
  }

  @Override
  public void markConsumed(long id) {
    connection.write(
        "UPDATE approvals SET consumed = 1 WHERE id = :id", SqlParameters.of("id", id));
  }

  private static Row readRow(RowReader row) throws SQLException {
    return new Row(
        row.getLong("id"),
        row.getString("session_key"),
        row.getLong("message_id"),
        row.getString("requester"),
        new Request(row.getString("call_id"), row.getString("tool"), row.getString("body")),
        row.getInstant("created_at"),
        row.getInstant("expires_at"),
        row.getEnum("state", StoredCodes.APPROVAL_STATE),
        row.getString("decided_by"),
        row.getNullableInstant("decided_at"),
        row.getBoolean("consumed"));
  }
}
