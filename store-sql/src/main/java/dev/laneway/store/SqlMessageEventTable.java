package dev.laneway.store;

import dev.laneway.store.api.MessageEventTable;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.WaitCause;
import java.sql.SQLException;
import java.util.List;

/** Appends without a query, so that PostgreSQL needs no additional round trip. */
record SqlMessageEventTable(SqlConnection connection) implements MessageEventTable {
  private static final String LAST_INDEX =
      "(SELECT COALESCE(MAX(event_index), 0) FROM message_events WHERE message_id = :message_id)";

  private static final String INSERT_WAIT =
      """
      INSERT INTO message_events (message_id, event_index, created_at, kind, cause, detail)
      SELECT :message_id, %1$s + 1, :created_at, 'wait', :cause, :detail
      WHERE NOT EXISTS (SELECT 1 FROM message_events
        WHERE message_id = :message_id AND event_index = %1$s AND cause = :cause AND detail = :detail)
      """
          .formatted(LAST_INDEX);

  private static final String INSERT_RETRY =
      """
      INSERT INTO message_events (message_id, event_index, created_at, kind, requested_by, started_at, failed_at, reason, detail)
      VALUES (:message_id, %s + 1, :created_at, 'retry', :requested_by, :started_at, :failed_at, :reason, :detail)
      """
          .formatted(LAST_INDEX);

  private static final String INSERT_ATTACHMENT_NOTICE =
      """
      INSERT INTO message_events (message_id, event_index, created_at, kind, detail)
      VALUES (:message_id, %s + 1, :created_at, 'attachment', :detail)
      """
          .formatted(LAST_INDEX);

  private static final String DELETE_EXCESS =
      """
      DELETE FROM message_events WHERE message_id = :message_id AND kind = :kind AND event_index <=
        (SELECT event_index FROM message_events WHERE message_id = :message_id AND kind = :kind
          ORDER BY event_index DESC LIMIT 1 OFFSET %d)
      """
          .formatted(MAX_EVENTS_PER_KIND);

  @Override
  public void append(long groupNumber, MessageEvent event) {
    var parameters = SqlParameters.of("message_id", groupNumber).set("created_at", event.at());
    switch (event) {
      case MessageEvent.Wait wait -> {
        connection.write(
            INSERT_WAIT,
            parameters
                .set("cause", StoredCodes.WAIT_CAUSE, wait.cause())
                .set("detail", wait.detail()));
        deleteExcess(groupNumber, "wait");
      }
      case MessageEvent.AttachmentNotice notice -> {
        connection.write(INSERT_ATTACHMENT_NOTICE, parameters.set("detail", notice.text()));
        deleteExcess(groupNumber, "attachment");
      }
      case MessageEvent.Retry retry -> {
        connection.write(
            INSERT_RETRY,
            parameters
                .set("requested_by", retry.requestedBy())
                .set("started_at", retry.startedAt())
                .set("failed_at", retry.failedAt())
                .set("reason", retry.reason())
                .set("detail", retry.detail()));
        deleteExcess(groupNumber, "retry");
      }
    }
  }

  private void deleteExcess(long groupNumber, String kind) {
    connection.write(DELETE_EXCESS, SqlParameters.of("message_id", groupNumber).set("kind", kind));
  }

  @Override
  public List<MessageEvent> list(long groupNumber) {
    return connection.queryList(
        "SELECT * FROM message_events WHERE message_id = :message_id ORDER BY event_index",
        SqlParameters.of("message_id", groupNumber),
        SqlMessageEventTable::readEvent);
  }

  private static MessageEvent readEvent(RowReader row) throws SQLException {
    if (row.getString("kind").equals("attachment")) {
      return new MessageEvent.AttachmentNotice(
          row.getInstant("created_at"), row.getString("detail"));
    }
    WaitCause cause = row.getNullableEnum("cause", StoredCodes.WAIT_CAUSE);
    return cause != null
        ? new MessageEvent.Wait(row.getInstant("created_at"), cause, row.getString("detail"))
        : new MessageEvent.Retry(
            row.getInstant("created_at"),
            row.getString("requested_by"),
            row.getNullableInstant("started_at"),
            row.getInstant("failed_at"),
            row.getString("reason"),
            row.getString("detail"));
  }
}
