package dev.laneway.store;

import dev.laneway.store.api.PairingTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import java.util.List;

record SqlPairingTable(SqlConnection connection) implements PairingTable {
  private static final String INSERT_REQUEST =
      NamedSql.buildInsert(
          "pairing_requests",
          "code, expires_at, session_key, "
              + MessageColumns.SOURCE
              + ", "
              + MessageColumns.CONTENT);
  private static final String UPSERT_SENDER =
      NamedSql.buildInsert(
              "paired_senders", "channel, account, sender_id, sender_name, approved_at")
          + " ON CONFLICT (channel, account, sender_id) DO UPDATE SET sender_name ="
          + " excluded.sender_name, approved_at = excluded.approved_at";
  private static final String FROM_SENDER =
      " FROM paired_senders WHERE channel = :channel AND account = :account AND sender_id ="
          + " :sender_id";

  private static final String IS_PAIRED = "SELECT 1" + FROM_SENDER;

  @Override
  public List<Request> listRequests() {
    return connection.queryList(
        "SELECT * FROM pairing_requests ORDER BY expires_at, code",
        SqlParameters.of(),
        row ->
            new Request(
                row.getString("code"),
                row.getInstant("expires_at"),
                new AdmittedMessage(
                    row.getString("session_key"),
                    MessageColumns.readSource(row),
                    MessageColumns.readContent(row))));
  }

  @Override
  public void addRequest(Request request) {
    AdmittedMessage message = request.firstMessage();
    var parameters =
        SqlParameters.of("code", request.code())
            .set("expires_at", request.expiresAt())
            .set("session_key", message.sessionKey());
    MessageColumns.bindSource(parameters, message.source());
    MessageColumns.bindContent(parameters, message.content());
    connection.write(INSERT_REQUEST, parameters);
  }

  @Override
  public void removeRequest(String code) {
    connection.write(
        "DELETE FROM pairing_requests WHERE code = :code", SqlParameters.of("code", code));
  }

  @Override
  public void prefetchPaired(AccountId account, String senderId) {
    connection.prefetch(IS_PAIRED, SqlParameters.of(account).set("sender_id", senderId));
  }

  @Override
  public boolean isPaired(AccountId account, String senderId) {
    return connection.exists(IS_PAIRED, SqlParameters.of(account).set("sender_id", senderId));
  }

  @Override
  public List<PairedSender> listPaired() {
    return connection.queryList(
        "SELECT * FROM paired_senders ORDER BY approved_at, sender_id",
        SqlParameters.of(),
        row ->
            new PairedSender(
                row.getAccount(),
                row.getString("sender_id"),
                row.getString("sender_name"),
                row.getInstant("approved_at")));
  }

  @Override
  public void addPaired(PairedSender paired) {
    connection.write(
        UPSERT_SENDER,
        SqlParameters.of(paired.account())
            .set("sender_id", paired.senderId())
            .set("sender_name", paired.senderName())
            .set("approved_at", paired.approvedAt()));
  }

  @Override
  public void removePaired(AccountId account, String senderId) {
    connection.write("DELETE" + FROM_SENDER, SqlParameters.of(account).set("sender_id", senderId));
  }
}
