package dev.laneway.store;

import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.model.ButtonMenu;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

record SqlButtonMenuTable(SqlConnection connection) implements ButtonMenuTable {
  private static final String INSERT =
      NamedSql.buildInsert(
          "button_menus",
          "menu_id, session_key, message_id, channel, account, chat, thread, topic, title, options,"
              + " sender_id, expires_at, is_temporary, is_open, outbox_id");

  @Override
  public void insert(Row row) {
    ButtonMenu menu = row.menu();
    connection.write(
        INSERT,
        SqlParameters.of(row.account())
            .setAddress(row.address())
            .set("menu_id", row.id())
            .set("session_key", row.sessionKey())
            .set("message_id", row.messageNumber())
            .set("topic", menu.topic())
            .set("title", menu.title())
            .set("options", JsonArrayCodec.MENU_OPTIONS, menu.options())
            .set("sender_id", menu.senderId())
            .set("expires_at", menu.expiresAt())
            .set("is_temporary", menu.temporary())
            .set("is_open", row.open())
            .set("outbox_id", row.outboxRowNumber()));
  }

  @Override
  public Optional<Row> find(String id) {
    return connection.queryFirst(
        "SELECT * FROM button_menus WHERE menu_id = :menu_id",
        SqlParameters.of("menu_id", id),
        SqlButtonMenuTable::readRow);
  }

  @Override
  public List<Row> listOpen(String sessionKey) {
    return connection.queryList(
        "SELECT * FROM button_menus WHERE session_key = :session_key AND is_open = 1"
            + " ORDER BY message_id, expires_at",
        SqlParameters.of("session_key", sessionKey),
        SqlButtonMenuTable::readRow);
  }

  @Override
  public List<Row> closeTopic(String topic) {
    return connection.queryList(
        "UPDATE button_menus SET is_open = 0, title = '' WHERE topic = :topic AND is_open = 1"
            + " RETURNING *",
        SqlParameters.of("topic", topic),
        SqlButtonMenuTable::readRow);
  }

  @Override
  public void updateOutboxRow(String id, long outboxRowNumber) {
    connection.write(
        "UPDATE button_menus SET outbox_id = :outbox_id WHERE menu_id = :menu_id",
        SqlParameters.of("menu_id", id).set("outbox_id", outboxRowNumber));
  }

  @Override
  public void deleteExpiredBefore(Instant cutoff) {
    connection.write(
        "DELETE FROM button_menus WHERE expires_at < :cutoff",
        SqlParameters.of().set("cutoff", cutoff));
  }

  private static Row readRow(RowReader row) throws SQLException {
    return new Row(
        row.getString("menu_id"),
        row.getString("session_key"),
        row.getLong("message_id"),
        row.getAccount(),
        row.getAddress(),
        new ButtonMenu(
            row.getString("topic"),
            row.getString("title"),
            row.getList("options", JsonArrayCodec.MENU_OPTIONS),
            row.getString("sender_id"),
            row.getInstant("expires_at"),
            row.getBoolean("is_temporary")),
        row.getBoolean("is_open"),
        row.getLong("outbox_id"));
  }
}
