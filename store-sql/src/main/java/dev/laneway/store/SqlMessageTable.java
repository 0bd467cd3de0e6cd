package dev.laneway.store;

import dev.laneway.plugin.channel.Address;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.StoredMessage;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

record SqlMessageTable(SqlConnection connection) implements MessageTable {
  static final String SELECT = "SELECT * FROM messages WHERE ";
  static final String FIND = SELECT + "id = :id";
  static final String UNFINISHED = "session_key = :session_key AND outcome IS NULL";

  // These narrow queries run first: they rarely match, and a query's cost grows with its columns.
  static final String FIND_ID = "SELECT id FROM messages WHERE " + MessageColumns.KEY_CONDITION;
  static final String ANY_UNFINISHED = "SELECT 1 FROM messages WHERE " + UNFINISHED + " LIMIT 1";

  private static final String COLUMNS =
      String.join(
          ", ",
          "id, node, session_key, received_at, deliver_to",
          MessageColumns.SOURCE,
          MessageColumns.CONTENT,
          MessageColumns.OPTIONS,
          MessageColumns.STATE);
  private static final RowStatement INSERT = RowStatement.ofInsert("messages", "id", COLUMNS);
  private static final RowStatement UPDATE_STATE =
      RowStatement.ofUpdate("messages", "id", "node, " + MessageColumns.STATE);
  private static final String UPDATE_CONTENT =
      NamedSql.buildUpdate("messages", MessageColumns.CONTENT) + " WHERE id = :id";

  @Override
  public void prefetchInsert(MessageKey key) {
    prefetch(key);
    connection.reserveIds("messages", 1);
  }

  @Override
  public void prefetch(MessageKey key) {
    connection.prefetch(FIND_ID, MessageColumns.bindKey(key));
  }

  @Override
  public long insert(StoredMessage message) {
    long id = connection.allocateId("messages");
    var parameters =
        SqlParameters.of("session_key", message.sessionKey())
            .set("id", id)
            .setNull("node")
            .set("received_at", message.receivedAt())
            .set(
                "deliver_to",
                JsonArrayCodec.DESTINATIONS,
                Optional.ofNullable(message.source().deliverTo()).stream().toList());
    MessageColumns.bindSource(parameters, message.source());
    MessageColumns.bindContent(parameters, message.content());
    MessageColumns.bindOptions(parameters, message.options());
    MessageColumns.bindState(parameters, message.state());
    connection.writeRow(INSERT, parameters);
    return id;
  }

  @Override
  public void updateState(StoredMessage message) {
    var parameters =
        SqlParameters.of("id", message.number())
            .set("node", connection.getDatabase().getNodeName());
    connection.writeRow(
        new RowWrite(UPDATE_STATE, MessageColumns.bindState(parameters, message.state())),
        () ->
            MessageColumns.bindKey(MessageKey.of(message.source()))
                .set("session_key", message.sessionKey()));
  }

  @Override
  public void updateContent(long number, MessageContent content) {
    connection.write(
        UPDATE_CONTENT, MessageColumns.bindContent(SqlParameters.of("id", number), content));
  }

  @Override
  public Optional<StoredMessage> find(long number) {
    return connection.queryFirst(
        FIND, SqlParameters.of("id", number), SqlMessageTable::readMessage);
  }

  @Override
  public Optional<StoredMessage> find(AccountId account, String chat, String id) {
    return connection
        .queryFirst(
            FIND_ID,
            MessageColumns.bindKey(new MessageKey(account, chat, id)),
            row -> row.getLong("id"))
        .flatMap(this::find);
  }

  /**
   * Reads a bounded range of the deduplication index, so the cost is independent of the chat's
   * size.
   */
  @Override
  public Optional<String> findSessionOfChat(AccountId account, Address address) {
    return connection.queryFirst(
        "SELECT session_key FROM (SELECT id, session_key, thread FROM messages WHERE channel ="
            + " :channel AND account = :account AND chat = :chat ORDER BY platform_id DESC LIMIT"
            + " 200) AS candidates WHERE COALESCE(thread, '') = :thread ORDER BY id DESC LIMIT 1",
        SqlParameters.of(account)
            .set("chat", address.chat())
            .set("thread", Objects.requireNonNullElse(address.thread(), "")),
        row -> row.getString("session_key"));
  }

  @Override
  public Optional<String> findNode(long number) {
    return connection.queryFirst(
        "SELECT node FROM messages WHERE id = :id AND node <> ''",
        SqlParameters.of("id", number),
        row -> row.getString("node"));
  }

  @Override
  public List<StoredMessage> listUnfinished(String sessionKey) {
    var session = SqlParameters.of("session_key", sessionKey);
    return connection.exists(ANY_UNFINISHED, session)
        ? connection.queryList(
            SELECT + UNFINISHED + " ORDER BY id", session, SqlMessageTable::readMessage)
        : List.of();
  }

  @Override
  public List<String> listSessionsWithUnfinished() {
    return connection.queryList(
        "SELECT session_key FROM messages WHERE outcome IS NULL GROUP BY session_key ORDER BY"
            + " MIN(id)",
        SqlParameters.of(),
        row -> row.getString("session_key"));
  }

  @Override
  public List<StoredMessage> listBefore(String sessionKey, long number, int limit) {
    return connection.queryList(
        SELECT + "session_key = :session_key AND id < :id ORDER BY id DESC LIMIT :limit",
        SqlParameters.of("session_key", sessionKey).set("id", number).set("limit", limit),
        SqlMessageTable::readMessage);
  }

  @Override
  public List<StoredMessage> listLatestFromSender(String senderId, int limit) {
    return connection.queryList(
        SELECT + "sender_id = :sender_id ORDER BY id DESC LIMIT :limit",
        SqlParameters.of("sender_id", senderId).set("limit", limit),
        SqlMessageTable::readMessage);
  }

  static StoredMessage readMessage(RowReader row) throws SQLException {
    return new StoredMessage(
        row.getLong("id"),
        row.getString("session_key"),
        row.getInstant("received_at"),
        MessageColumns.readSource(row)
            .withDeliverTo(
                row.getList("deliver_to", JsonArrayCodec.DESTINATIONS).stream()
                    .findFirst()
                    .orElse(null)),
        MessageColumns.readContent(row),
        MessageColumns.readOptions(row),
        MessageColumns.readState(row));
  }
}
