package dev.laneway.store;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.api.HistoryTable;
import java.sql.SQLException;
import java.util.List;

record SqlHistoryTable(SqlConnection connection) implements HistoryTable {
  private static final String COLUMNS =
      "entry_index, created_at, kind, ref, author, context, body, failed, calls, files,"
          + " provider_data";
  private static final String SELECT =
      "SELECT " + COLUMNS + " FROM history WHERE session_key = :session_key";
  private static final RowStatement INSERT =
      RowStatement.ofInsert("history", "session_key, entry_index", "session_key, " + COLUMNS);

  @Override
  public void append(String sessionKey, HistoryItem item) {
    var parameters =
        SqlParameters.of("session_key", sessionKey)
            .set("entry_index", item.position())
            .set("created_at", item.at())
            .set("kind", StoredCodes.ENTRY_KIND, EntryKind.of(item.entry()))
            .setNull(
                "ref", "author", "context", "body", "failed", "calls", "files", "provider_data");
    connection.writeRow(INSERT, bindEntry(parameters, item.entry()));
  }

  @Override
  public void updateUserText(String sessionKey, long position, String text) {
    connection.write(
        "UPDATE history SET body = :body WHERE session_key = :session_key AND entry_index ="
            + " :entry_index",
        SqlParameters.of("session_key", sessionKey).set("entry_index", position).set("body", text));
  }

  @Override
  public List<HistoryItem> listFrom(String sessionKey, long position) {
    return connection.queryList(
        SELECT + " AND entry_index >= :entry_index ORDER BY entry_index",
        SqlParameters.of("session_key", sessionKey).set("entry_index", position),
        SqlHistoryTable::readItem);
  }

  @Override
  public List<HistoryItem> listBefore(String sessionKey, long position, int limit) {
    return connection
        .queryList(
            SELECT + " AND entry_index < :entry_index ORDER BY entry_index DESC LIMIT :limit",
            SqlParameters.of("session_key", sessionKey)
                .set("entry_index", position)
                .set("limit", limit),
            SqlHistoryTable::readItem)
        .reversed();
  }

  private static SqlParameters bindEntry(SqlParameters parameters, Entry entry) {
    return switch (entry) {
      case Entry.User user ->
          parameters
              .set("ref", user.messageId())
              .set("author", user.senderName())
              .set("context", user.context())
              .set("body", user.text())
              .set("files", JsonArrayCodec.FILES, user.files());
      case Entry.Assistant assistant ->
          parameters
              .set("ref", assistant.messageId())
              .set("body", assistant.text())
              .set("calls", JsonArrayCodec.TOOL_CALLS, assistant.calls())
              .set("files", JsonArrayCodec.FILES, assistant.files())
              .set("provider_data", assistant.providerData());
      case Entry.ToolResult result ->
          parameters
              .set("ref", result.callId())
              .set("author", result.tool())
              .set("body", result.text())
              .set("failed", result.error());
      case Entry.Unfinished(String messageId, String text) ->
          parameters.set("ref", messageId).set("body", text);
      case Entry.Compaction(String summary) -> parameters.set("body", summary);
      case Entry.Reset() -> parameters;
    };
  }

  private static HistoryItem readItem(RowReader row) throws SQLException {
    return new HistoryItem(
        row.getLong("entry_index"), row.getInstant("created_at"), readEntry(row));
  }

  private static Entry readEntry(RowReader row) throws SQLException {
    return switch (row.getEnum("kind", StoredCodes.ENTRY_KIND)) {
      case USER ->
          new Entry.User(
              row.getString("ref"),
              row.getString("author"),
              row.getString("context"),
              row.getString("body"),
              row.getList("files", JsonArrayCodec.FILES));
      case ASSISTANT ->
          new Entry.Assistant(
              row.getString("ref"),
              row.getString("body"),
              row.getList("calls", JsonArrayCodec.TOOL_CALLS),
              row.getList("files", JsonArrayCodec.FILES),
              requireNonNullElse(row.getNullableString("provider_data"), ""));
      case TOOL_RESULT ->
          new Entry.ToolResult(
              row.getString("ref"),
              row.getString("author"),
              row.getString("body"),
              row.getBoolean("failed"));
      case UNFINISHED -> new Entry.Unfinished(row.getString("ref"), row.getString("body"));
      case COMPACTION -> new Entry.Compaction(row.getString("body"));
      case RESET -> new Entry.Reset();
    };
  }
}
