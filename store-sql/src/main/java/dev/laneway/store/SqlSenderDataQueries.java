package dev.laneway.store;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.api.SenderDataQueries;
import dev.laneway.store.model.SenderMention;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

record SqlSenderDataQueries(SqlConnection connection, SenderMention sender)
    implements SenderDataQueries {
  private static final String MATCHES = " LIKE :pattern ESCAPE '!'";
  private static final String PRIVATE_CHATS =
      """
      SELECT channel, account, chat FROM messages WHERE sender_id = :sender_id AND is_group = 0
        AND kind IN ('prompt', 'command')
      UNION SELECT channel, account, chat FROM rejection_log WHERE sender_id = :sender_id AND is_group = 0
      UNION SELECT channel, account, chat FROM pairing_requests WHERE sender_id = :sender_id AND is_group = 0
      """;

  private static final String IN_SESSION = "session_key = :session_key";

  /** Selects a session's outbox rows through indexes, which {@link #IN_SESSION} alone cannot. */
  private static final String OUTBOX_IN_SESSION =
      """
      session_key = :session_key AND id IN (
        SELECT id FROM outbox WHERE session_key = :session_key AND in_reply_to IS NULL
        UNION ALL SELECT id FROM outbox WHERE message_id = 0 AND session_key = :session_key
        UNION ALL SELECT id FROM outbox WHERE message_id IN (SELECT id FROM messages WHERE session_key = :session_key))
      """;

  /**
   * The concatenation excludes the index by sender, with which each session would cost as much as
   * all.
   */
  private static final String OWN_IN_SESSION = IN_SESSION + " AND sender_id || '' = :sender_id";

  /** The newest row is blanked instead of deleted, because SQLite would reuse its id. */
  private static final String BLANK_MESSAGE =
      """
      UPDATE messages SET session_key = '', chat = '', thread = NULL, platform_id = 'erased-' || id,
        sender_id = '', sender_name = '', access_attributes = '[]', body = '', quote = '', album = '',
        files = '[]', downloads = '[]', deliver_to = '[]', task = '', notice = '', detail = '',
        reason = 'it was erased', phase = 'ended', outcome = COALESCE(outcome, 'cancelled'),
        ended_at = COALESCE(ended_at, received_at)
      """;

  @Override
  public List<String> listSessions() {
    Set<String> keys = new TreeSet<>();
    for (String table : List.of("messages", "group_context", "files")) {
      keys.addAll(
          queryStrings(
              "SELECT DISTINCT session_key AS item FROM " + table + " WHERE sender_id = :sender_id",
              bindSender()));
    }
    for (String table : List.of("cron_jobs", "tasks")) {
      keys.addAll(
          queryStrings(
              "SELECT owner_session_key AS item FROM " + table + " WHERE sender_id = :sender_id",
              bindSender()));
    }
    keys.addAll(
        queryStrings(
            "SELECT session_key AS item FROM messages WHERE quote"
                + MATCHES
                + " UNION SELECT session_key FROM history WHERE context"
                + MATCHES
                + " OR (kind = 'user' AND ref = '' AND body"
                + MATCHES
                + ")",
            bindSubstring(sender.getLabel())));
    queryStrings(
            "SELECT session_key AS item FROM sessions WHERE session_key" + MATCHES,
            bindSubstring(":direct:" + sender.getPlatformId()))
        .stream()
        .filter(sender::isDirectSession)
        .forEach(keys::add);
    keys.addAll(
        queryStrings(
            "SELECT session_key AS item FROM messages WHERE quote"
                + MATCHES
                + " UNION SELECT session_key FROM history WHERE context"
                + MATCHES,
            bindReplyPattern()));
    keys.remove("");
    return List.copyOf(keys);
  }

  @Override
  public boolean isSoleSender(String sessionKey) {
    return sender.isDirectSession(sessionKey)
        || (!listMessageNumbers(sessionKey).isEmpty()
            && !connection.exists(
                "SELECT 1 FROM messages WHERE session_key = :session_key AND (sender_id <>"
                    + " :sender_id OR (is_group = 1 AND kind <> 'background')) LIMIT 1",
                bindSender().set("session_key", sessionKey)));
  }

  @Override
  public List<String> listTexts() {
    return queryStrings(
        """
        SELECT body AS item FROM messages WHERE sender_id = :sender_id AND kind <> 'command'
        UNION ALL SELECT body FROM group_context WHERE sender_id = :sender_id
        UNION ALL SELECT body FROM cron_jobs WHERE sender_id = :sender_id
        UNION ALL SELECT history.body FROM messages JOIN history USING (session_key)
          WHERE sender_id = :sender_id AND messages.kind = 'background'
            AND history.kind = 'assistant' AND history.ref = platform_id
        """,
        bindSender());
  }

  @Override
  public Map<String, Long> listMessageNumbers(String sessionKey) {
    return connection
        .queryList(
            "SELECT platform_id, id FROM messages WHERE " + OWN_IN_SESSION,
            bindSender().set("session_key", sessionKey),
            row -> Map.entry(row.getString("platform_id"), row.getLong("id")))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max));
  }

  @Override
  public Map<String, List<String>> listFileIds() {
    return connection
        .queryList(
            "SELECT session_key, id FROM files WHERE sender_id = :sender_id",
            bindSender(),
            row -> Map.entry(row.getString("session_key"), row.getString("id")))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  @Override
  public List<String> listChannelScopes() {
    return queryStrings(
        "SELECT DISTINCT scope AS item FROM key_values WHERE scope >= :lower_bound AND scope <"
            + " :upper_bound",
        SqlParameters.of().setPrefixRange(getScopePrefix()));
  }

  private String getScopePrefix() {
    return "channel/" + sender.getChannel() + "/";
  }

  @Override
  public Notices findNotices() {
    Set<Long> outboxNumbers =
        new TreeSet<>(
            connection.queryList(
                "SELECT id FROM outbox WHERE message_id = 0 AND (channel, account, chat) IN ("
                    + PRIVATE_CHATS
                    + ")",
                bindSender(),
                row -> row.getLong("id")));
    // The join adds the other chunks of each notice.
    outboxNumbers.addAll(
        listMentioningIds(
            """
            SELECT chunk.id, naming.body AS item FROM outbox naming JOIN outbox chunk USING (message_id, chat, created_at)
            WHERE naming.body%s
              AND (message_id = 0 OR EXISTS (SELECT 1 FROM messages WHERE id = message_id AND kind = 'command'))
            """
                .formatted(MATCHES)));
    return new Notices(
        List.copyOf(outboxNumbers),
        listMentioningIds(
            "SELECT id, notice || ' ' || reason AS item FROM messages WHERE notice"
                + MATCHES
                + " OR reason"
                + MATCHES));
  }

  private List<Long> listMentioningIds(String sql) {
    return connection
        .queryList(
            sql,
            bindSubstring(sender.getSenderId()),
            row ->
                sender.isFoundIn(requireNonNullElse(row.getNullableString("item"), ""))
                    ? List.of(row.getLong("id"))
                    : List.<Long>of())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public Map<String, List<Map<String, @Nullable Object>>> exportRows() {
    Map<String, List<Map<String, @Nullable Object>>> rowsByTable = new LinkedHashMap<>();
    SenderTables.BY_SENDER.forEach((table, columns) ->
        rowsByTable.put(
            table,
            connection.queryList(
                "SELECT %s FROM %s WHERE sender_id = :sender_id ORDER BY 1"
                    .formatted(columns, table),
                bindSender(),
                SqlSenderDataQueries::readExportedRow)));
    return rowsByTable;
  }

  private static Map<String, @Nullable Object> readExportedRow(RowReader row) throws SQLException {
    Map<String, @Nullable Object> columns = new LinkedHashMap<>(row.toMap());
    for (String column : List.copyOf(columns.keySet())) {
      if (column.endsWith("_at") || column.endsWith("_tokens")) {
        columns.put(column, row.getNullableLong(column));
      }
    }
    return columns;
  }

  @Override
  public void deleteAccess() {
    for (String table : SenderTables.BY_CHAT) {
      connection.write(
          "DELETE FROM " + table + " WHERE (channel, account, chat) IN (" + PRIVATE_CHATS + ")",
          bindSender());
    }
    List.of("paired_senders", "pairing_requests", "cron_jobs").forEach(this::deleteBySender);
  }

  @Override
  public void deleteNotices(Notices notices) {
    for (long number : notices.outboxNumbers()) {
      connection.write("DELETE FROM outbox WHERE id = :id", SqlParameters.of("id", number));
      connection.write(
          "DELETE FROM button_menus WHERE outbox_id = :id", SqlParameters.of("id", number));
    }
    for (long number : notices.messageNumbers()) {
      connection.write(
          "UPDATE messages SET notice = '', reason = REPLACE(reason, :sender_id, :erased) WHERE id"
              + " = :id",
          bindSender().set("erased", SenderMention.ERASED).set("id", number));
    }
  }

  @Override
  public void deleteSession(String sessionKey) {
    var session = SqlParameters.of("session_key", sessionKey);
    deleteMessages(IN_SESSION, session);
    connection.write("DELETE FROM outbox WHERE " + OUTBOX_IN_SESSION, session);
    SenderTables.BY_SESSION.forEach(table ->
        connection.write("DELETE FROM " + table + " WHERE session_key = :session_key", session));
  }

  @Override
  public void replaceEntry(String sessionKey, HistoryItem item, @Nullable Entry entry) {
    connection.write(
        "DELETE FROM history WHERE session_key = :session_key AND entry_index = :entry_index",
        SqlParameters.of("session_key", sessionKey).set("entry_index", item.position()));
    if (entry != null) {
      new SqlHistoryTable(connection)
          .append(sessionKey, new HistoryItem(item.position(), item.at(), entry));
    }
  }

  @Override
  public void deleteFromSession(String sessionKey, UnaryOperator<String> redaction) {

    SqlParameters parameters = bindSender().set("session_key", sessionKey);
    deleteMessages(OWN_IN_SESSION, parameters);
    connection.write("DELETE FROM files WHERE " + OWN_IN_SESSION, parameters);
    // A reply lists the quoted message's attachments with its own.
    connection.write(
        "UPDATE messages SET files = '[]' WHERE session_key = :session_key AND files <> '[]' AND"
            + " quote"
            + MATCHES,
        bindReplyPattern().set("session_key", sessionKey));
    redactColumn("messages", "quote", sessionKey, redaction, "");
    redactColumn("messages", "detail", sessionKey, redaction, "");
    redactColumn("outbox", "body", sessionKey, redaction, ", formatted = NULL");
    redactColumn("pending_history", "body", sessionKey, redaction, "");
    redactColumn("approvals", "body", sessionKey, redaction, "");
    // The bot's own messages in a thread, which have no sender id, can quote the sender.
    connection.write(
        "UPDATE group_context SET cleared = 1, body = '' WHERE session_key = :session_key AND"
            + " sender_id = ''",
        SqlParameters.of("session_key", sessionKey));
  }

  private void redactColumn(
      String table,
      String column,
      String sessionKey,
      UnaryOperator<String> redaction,
      String extraAssignments) {
    List<Optional<SqlParameters>> changes =
        connection.queryList(
            "SELECT id, %2$s FROM %1$s WHERE %3$s AND %2$s <> ''"
                .formatted(table, column, table.equals("outbox") ? OUTBOX_IN_SESSION : IN_SESSION),
            SqlParameters.of("session_key", sessionKey),
            row -> {
              String text = row.getString(column);
              String redacted = redaction.apply(text);
              return redacted.equals(text)
                  ? Optional.empty()
                  : Optional.of(SqlParameters.of("id", row.getLong("id")).set("text", redacted));
            });
    String update =
        "UPDATE %s SET %s = :text%s WHERE id = :id".formatted(table, column, extraAssignments);
    changes.stream().flatMap(Optional::stream).forEach(change -> connection.write(update, change));
  }

  @Override
  public void deleteRemainingRows() {
    // A message that arrived during the erasure has a session, and stays.
    deleteMessages("sender_id = :sender_id AND session_key = ''", bindSender());
    new SqlUsageTable(connection).subtractFromTotals(sender.getSenderId());
    SenderTables.ROLLUPS_BY_SENDER.forEach(this::deleteBySender);
    SenderTables.BY_SENDER.keySet().stream()
        .filter(table -> !table.equals("messages"))
        .forEach(this::deleteBySender);
    SqlParameters replacement = bindSender().set("erased", SenderMention.ERASED);
    connection.write(
        "UPDATE approvals SET decided_by = :erased WHERE decided_by = :sender_id", replacement);
    connection.write(
        "UPDATE message_events SET requested_by = :erased WHERE requested_by = :sender_id",
        replacement);
    connection.write(
        "DELETE FROM button_menus WHERE title" + MATCHES, bindSubstring(sender.getLabel()));
    connection.write(
        "DELETE FROM quarantined_rows WHERE content" + MATCHES,
        bindSubstring('"' + sender.getSenderId() + '"'));
    connection.write(
        "DELETE FROM key_values WHERE name = :sender_id OR (scope >= :lower_bound AND scope <"
            + " :upper_bound AND content = :platform_id)",
        bindSender().setPrefixRange(getScopePrefix()).set("platform_id", sender.getPlatformId()));
  }

  private void deleteMessages(String condition, SqlParameters parameters) {
    for (String table : SenderTables.BY_MESSAGE) {
      connection.write(
          "DELETE FROM "
              + table
              + " WHERE message_id IN (SELECT id FROM messages WHERE "
              + condition
              + ")",
          parameters);
    }
    connection.write(
        "DELETE FROM messages WHERE " + condition + " AND id < (SELECT MAX(id) FROM messages)",
        parameters);
    connection.write(BLANK_MESSAGE + " WHERE " + condition, parameters);
  }

  private void deleteBySender(String table) {
    connection.write("DELETE FROM " + table + " WHERE sender_id = :sender_id", bindSender());
  }

  private List<String> queryStrings(String sql, SqlParameters parameters) {
    return connection.queryList(sql, parameters, row -> row.getString("item"));
  }

  private SqlParameters bindSender() {
    return SqlParameters.of("sender_id", sender.getSenderId());
  }

  private SqlParameters bindReplyPattern() {
    return bindSubstring("[In reply to ", sender.getReplyLabel());
  }

  /** Binds a pattern that matches text with all {@code parts}, in order. */
  private static SqlParameters bindSubstring(String... parts) {
    return SqlParameters.of(
        "pattern",
        Stream.of(parts)
            .map(part -> part.replaceAll("[!%_]", "!$0"))
            .collect(Collectors.joining("%", "%", "%")));
  }
}
