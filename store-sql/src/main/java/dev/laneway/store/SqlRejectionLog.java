package dev.laneway.store;

import dev.laneway.store.api.RejectionLog;
import java.sql.SQLException;
import java.util.List;

record SqlRejectionLog(SqlConnection connection) implements RejectionLog {
  private static final String INSERT =
      NamedSql.buildInsert(
              "rejection_log", "created_at, reason, remediation, " + MessageColumns.SOURCE)
          + " RETURNING id";

  @Override
  public void add(Rejection rejection) {
    var parameters =
        SqlParameters.of("reason", rejection.reason())
            .set("remediation", rejection.remediation())
            .set("created_at", rejection.at());
    long id =
        connection.insertReturningId(
            INSERT, MessageColumns.bindSource(parameters, rejection.source()));
    connection.write(
        "DELETE FROM rejection_log WHERE id <= :id", SqlParameters.of("id", id - MAX_ENTRIES));
  }

  @Override
  public List<Rejection> listLatest(int limit) {
    return connection.queryList(
        "SELECT * FROM rejection_log ORDER BY id DESC LIMIT :limit",
        SqlParameters.of("limit", limit),
        SqlRejectionLog::readRejection);
  }

  static Rejection readRejection(RowReader row) throws SQLException {
    return new Rejection(
        row.getInstant("created_at"),
        MessageColumns.readSource(row),
        row.getString("reason"),
        row.getString("remediation"));
  }
}
