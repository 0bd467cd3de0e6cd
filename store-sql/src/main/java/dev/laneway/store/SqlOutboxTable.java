package dev.laneway.store;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.model.AccountId;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record SqlOutboxTable(SqlConnection connection) implements OutboxTable {
  private static final String MUTABLE_COLUMNS =
      "kind, file_id, button_menu_id, formatted, body, state, attempts, unknown_results,"
          + " last_error, platform_id, updated_at, expires_at, discarded";
  private static final String SELECT = "SELECT * FROM outbox WHERE ";
  private static final RowStatement INSERT =
      RowStatement.ofInsert(
          "outbox",
          "id",
          "id, replaced_row_id, created_at, message_id, session_key, channel, account, chat,"
              + " thread, in_reply_to, is_first_chunk, "
              + MUTABLE_COLUMNS);
  private static final RowStatement UPDATE = RowStatement.ofUpdate("outbox", "id", MUTABLE_COLUMNS);

  // The planner uses a partial index only if these conditions match its own exactly.
  static final String UNSENT = "state IN ('pending', 'uncertain')";
  private static final String UNDELIVERABLE = "state = 'undeliverable' AND discarded = 0";

  private static final String UNSENT_IN_CHAT =
      "channel = :channel AND account = :account AND chat = :chat AND " + UNSENT;
  private static final String UNSENT_BY_ID = "id IN (SELECT id FROM outbox WHERE " + UNSENT + ")";
  private static final String QUEUE_ORDER = " ORDER BY COALESCE(replaced_row_id, id), id";
  private static final String FIND_FIRST_UNSENT =
      SELECT + UNSENT_IN_CHAT + QUEUE_ORDER + " LIMIT 1";
  private static final String OPEN =
      "id IN (SELECT id FROM outbox WHERE "
          + UNSENT
          + " UNION ALL SELECT id FROM outbox WHERE "
          + UNDELIVERABLE
          + ")";

  /** The variant of a row's {@link Payload}. */
  enum PayloadKind {
    TEXT,
    FILE,
    UNRENDERED,
    BUTTON_REMOVAL
  }

  @Override
  public void prefetchNumbers(int rowCount) {
    connection.reserveIds("outbox", rowCount);
  }

  @Override
  public long insert(OutboxRow row) {
    long id = insertRow(null, row);
    if (row.messageNumber() == 0) {
      connection.write(
          "DELETE FROM outbox WHERE message_id = 0 AND id <= :id AND NOT " + UNSENT,
          SqlParameters.of("id", id - MAX_UNRECORDED_ROWS));
    }
    return id;
  }

  private long insertRow(@Nullable Long replacedRowId, OutboxRow row) {
    long id = connection.allocateId("outbox");
    var parameters =
        SqlParameters.of(row.account())
            .set("id", id)
            .setAddress(row.address())
            .setNullableNumber("replaced_row_id", replacedRowId)
            .set("created_at", row.createdAt())
            .set("message_id", row.messageNumber())
            .set("session_key", row.sessionKey())
            .set("in_reply_to", row.inReplyTo())
            .set("is_first_chunk", row.firstChunk());
    connection.writeRow(INSERT, bindMutableColumns(parameters, row));
    return id;
  }

  @Override
  public void replace(long number, List<OutboxRow> rows) {
    prefetchNumbers(rows.size());
    rows.forEach(row -> insertRow(number, row));
    connection.write("DELETE FROM outbox WHERE id = :id", SqlParameters.of("id", number));
  }

  @Override
  public void update(OutboxRow row) {
    connection.writeRow(UPDATE, bindMutableColumns(SqlParameters.of("id", row.number()), row));
  }

  @Override
  public void moveUnsent(AccountId account, String oldChat, String newChat) {
    connection.write(
        "UPDATE outbox SET chat = :new_chat, in_reply_to = NULL WHERE " + UNSENT_IN_CHAT,
        SqlParameters.of(account).set("chat", oldChat).set("new_chat", newChat));
  }

  @Override
  public Optional<OutboxRow> find(long number) {
    return connection.queryFirst(
        SELECT + "id = :id", SqlParameters.of("id", number), SqlOutboxTable::readRow);
  }

  @Override
  public Optional<OutboxRow> findSent(AccountId account, String platformId) {
    return connection.queryFirst(
        SELECT
            + "platform_id = :platform_id AND channel = :channel AND account = :account ORDER BY id"
            + " DESC LIMIT 1",
        SqlParameters.of(account).set("platform_id", platformId),
        SqlOutboxTable::readRow);
  }

  @Override
  public void prefetchFirstUnsent(AccountId account, String chat) {
    connection.prefetch(FIND_FIRST_UNSENT, SqlParameters.of(account).set("chat", chat));
  }

  @Override
  public Optional<OutboxRow> findFirstUnsent(AccountId account, String chat) {
    return connection.queryFirst(
        FIND_FIRST_UNSENT, SqlParameters.of(account).set("chat", chat), SqlOutboxTable::readRow);
  }

  @Override
  public List<ChatKey> listChatsWithUnsent() {
    return connection.queryList(
        "SELECT channel, account, chat FROM outbox WHERE "
            + UNSENT
            + " GROUP BY channel, account, chat ORDER BY MIN(id)",
        SqlParameters.of(),
        row -> new ChatKey(row.getAccount(), row.getString("chat")));
  }

  @Override
  public List<OutboxRow> listUnsentInSession(String sessionKey) {
    return connection.queryList(
        SELECT + UNSENT_BY_ID + " AND session_key = :session_key ORDER BY id",
        SqlParameters.of("session_key", sessionKey),
        SqlOutboxTable::readRow);
  }

  @Override
  public List<OutboxRow> listDelayed() {
    return connection.queryList(
        SELECT + UNSENT_BY_ID + " AND last_error <> '' ORDER BY id",
        SqlParameters.of(),
        SqlOutboxTable::readRow);
  }

  @Override
  public long countUnsent(AccountId account) {
    return connection
        .queryFirst(
            "SELECT COUNT(*) AS row_count FROM outbox WHERE channel = :channel AND account ="
                + " :account AND "
                + UNSENT,
            SqlParameters.of(account),
            row -> row.getLong("row_count"))
        .orElseThrow();
  }

  @Override
  public boolean lockIfUnsent(long number) {
    return connection
        .queryFirst(
            "UPDATE outbox SET discarded = 0 WHERE id = :id AND " + UNSENT + " RETURNING id",
            SqlParameters.of("id", number),
            row -> row.getLong("id"))
        .isPresent();
  }

  @Override
  public List<OutboxRow> listForMessage(long messageNumber) {
    return connection.queryList(
        SELECT + "message_id = :message_id" + QUEUE_ORDER,
        SqlParameters.of("message_id", messageNumber),
        SqlOutboxTable::readRow);
  }

  @Override
  public List<OutboxRow> listOpen(long afterNumber, int limit) {
    return connection.queryList(
        SELECT + OPEN + " AND id > :id ORDER BY id LIMIT :limit",
        SqlParameters.of("id", afterNumber).set("limit", limit),
        SqlOutboxTable::readRow);
  }

  @Override
  public Map<OutboxRow.State, Long> countOpen() {
    Map<OutboxRow.State, Long> counts = new EnumMap<>(OutboxRow.State.class);
    connection
        .queryList(
            "SELECT state, COUNT(*) AS row_count FROM outbox WHERE " + OPEN + " GROUP BY state",
            SqlParameters.of(),
            row ->
                Map.entry(row.getEnum("state", StoredCodes.OUTBOX_STATE), row.getLong("row_count")))
        .forEach(count -> counts.put(count.getKey(), count.getValue()));
    return counts;
  }

  private static void bindPayload(SqlParameters parameters, Payload payload) {
    switch (payload) {
      case Payload.Text(Chunk chunk) ->
          parameters
              .set("kind", StoredCodes.PAYLOAD_KIND, PayloadKind.TEXT)
              .set("formatted", chunk.formatted())
              .set("body", chunk.plain());
      case Payload.File(String id, String name) ->
          parameters
              .set("kind", StoredCodes.PAYLOAD_KIND, PayloadKind.FILE)
              .set("file_id", id)
              .set("body", name);
      case Payload.Unrendered(String markdown) ->
          parameters
              .set("kind", StoredCodes.PAYLOAD_KIND, PayloadKind.UNRENDERED)
              .set("body", markdown);
      case Payload.WithButtons(Payload content, String menuId) ->
          bindPayload(parameters.set("button_menu_id", menuId), content);
      case Payload.ButtonRemoval(String menuId) ->
          parameters
              .set("kind", StoredCodes.PAYLOAD_KIND, PayloadKind.BUTTON_REMOVAL)
              .set("button_menu_id", menuId)
              .set("body", "");
    }
  }

  private static SqlParameters bindMutableColumns(SqlParameters parameters, OutboxRow row) {
    bindPayload(parameters.setNull("file_id", "button_menu_id", "formatted"), row.payload());
    OutboxRow.Status status = row.status();
    return parameters
        .set("state", StoredCodes.OUTBOX_STATE, status.state())
        .set("attempts", status.attemptCount())
        .set("unknown_results", status.unknownResultCount())
        .set("last_error", status.lastError())
        .set("platform_id", status.platformId().isEmpty() ? null : status.platformId())
        .set("updated_at", status.updatedAt())
        .set("expires_at", status.expiresAt())
        .set("discarded", status.discarded());
  }

  private static OutboxRow readRow(RowReader row) throws SQLException {
    try {
      return createRow(
          row, readPayload(row), readStatus(row, row.getEnum("state", StoredCodes.OUTBOX_STATE)));
    } catch (SQLDataException e) {
      return readCorruptRow(row, String.valueOf(e.getMessage()));
    }
  }

  /**
   * Reads a row without decoding {@code kind} and {@code state}, the only columns that can fail.
   */
  private static OutboxRow readCorruptRow(RowReader row, String error) throws SQLException {
    String fileId = row.getNullableString("file_id");
    String body = row.getString("body");
    OutboxRow.Status status = readStatus(row, OutboxRow.State.SENT);
    return createRow(
        row,
        fileId == null ? new Payload.Unrendered(body) : new Payload.File(fileId, body),
        row.getString("state").equals("sent")
            ? status
            : status.markUndeliverable(error, status.updatedAt()));
  }

  private static OutboxRow createRow(RowReader row, Payload payload, OutboxRow.Status status)
      throws SQLException {
    return new OutboxRow(
        row.getLong("id"),
        row.getLong("message_id"),
        row.getString("session_key"),
        row.getAccount(),
        row.getAddress(),
        row.getNullableString("in_reply_to"),
        row.getBoolean("is_first_chunk"),
        payload,
        row.getInstant("created_at"),
        status);
  }

  private static Payload readPayload(RowReader row) throws SQLException {
    String body = row.getString("body");
    Payload payload =
        switch (row.getEnum("kind", StoredCodes.PAYLOAD_KIND)) {
          case TEXT -> new Payload.Text(new Chunk(row.getNullableString("formatted"), body));
          case FILE -> new Payload.File(row.getString("file_id"), body);
          case UNRENDERED -> new Payload.Unrendered(body);
          case BUTTON_REMOVAL -> new Payload.ButtonRemoval(row.getString("button_menu_id"));
        };
    String menuId = row.getNullableString("button_menu_id");
    return menuId == null || payload instanceof Payload.ButtonRemoval
        ? payload
        : new Payload.WithButtons(payload, menuId);
  }

  private static OutboxRow.Status readStatus(RowReader row, OutboxRow.State state)
      throws SQLException {
    return new OutboxRow.Status(
        state,
        row.getInt("attempts"),
        row.getInt("unknown_results"),
        row.getString("last_error"),
        requireNonNullElse(row.getNullableString("platform_id"), ""),
        row.getInstant("updated_at"),
        row.getInstant("expires_at"),
        row.getBoolean("discarded"));
  }
}
