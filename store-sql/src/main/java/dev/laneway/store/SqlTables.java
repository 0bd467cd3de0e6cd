package dev.laneway.store;

import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ButtonMenuTable;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.api.FileTable;
import dev.laneway.store.api.GroupContextTable;
import dev.laneway.store.api.HistoryTable;
import dev.laneway.store.api.JobTable;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.api.MessageEventTable;
import dev.laneway.store.api.MessageTable;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.api.PendingHistoryTable;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.RetentionQueries;
import dev.laneway.store.api.RetryAfterTable;
import dev.laneway.store.api.SearchQueries;
import dev.laneway.store.api.SenderDataQueries;
import dev.laneway.store.api.SessionTable;
import dev.laneway.store.api.Tables;
import dev.laneway.store.api.TaskTable;
import dev.laneway.store.api.TextIndex;
import dev.laneway.store.api.UsageTable;
import dev.laneway.store.model.SenderMention;

/** The tables, on one connection. */
record SqlTables(SqlConnection connection) implements Tables {
  @Override
  public MessageTable messages() {
    return new SqlMessageTable(connection);
  }

  @Override
  public SessionTable sessions() {
    return new SqlSessionTable(connection);
  }

  @Override
  public HistoryTable history() {
    return new SqlHistoryTable(connection);
  }

  @Override
  public FileTable files() {
    return new SqlFileTable(connection);
  }

  @Override
  public UsageTable usage() {
    return new SqlUsageTable(connection);
  }

  @Override
  public PairingTable pairing() {
    return new SqlPairingTable(connection);
  }

  @Override
  public RejectionLog rejections() {
    return new SqlRejectionLog(connection);
  }

  @Override
  public KeyValueTable keyValues() {
    return new SqlKeyValueTable(connection);
  }

  @Override
  public OutboxTable outbox() {
    return new SqlOutboxTable(connection);
  }

  @Override
  public SearchQueries search() {
    return new SqlSearchQueries(connection);
  }

  @Override
  public TextIndex textIndex() {
    return new SqlTextIndex(connection);
  }

  @Override
  public RetentionQueries retention() {
    return new SqlRetentionQueries(connection);
  }

  @Override
  public SenderDataQueries senderData(String senderId) {
    return new SqlSenderDataQueries(connection, new SenderMention(senderId));
  }

  @Override
  public PreviewTable previews() {
    return new SqlPreviewTable(connection);
  }

  @Override
  public ClusterTable cluster() {
    return connection instanceof PipelinedSqlConnection pipelined
            && connection.getDatabase() instanceof PostgresDatabase postgres
        ? new PostgresClusterTable(pipelined, postgres)
        : Tables.super.cluster();
  }

  @Override
  public void acquireTransactionLock(String name) {
    connection.getDatabase().acquireTransactionLock(connection, name);
  }

  @Override
  public void repairSession(String sessionKey) {
    new CorruptRowRepair(connection).repairSession(sessionKey);
  }

  @Override
  public RetryAfterTable retryAfters() {
    return new SqlRetryAfterTable(connection);
  }

  @Override
  public GroupContextTable groupContext() {
    return new SqlGroupContextTable(connection);
  }

  @Override
  public JobTable jobs() {
    return new SqlJobTable(connection);
  }

  @Override
  public TaskTable tasks() {
    return new SqlTaskTable(connection);
  }

  @Override
  public PendingHistoryTable pendingHistory() {
    return new SqlPendingHistoryTable(connection);
  }

  @Override
  public ApprovalTable approvals() {
    return new SqlApprovalTable(connection);
  }

  @Override
  public ButtonMenuTable buttonMenus() {
    return new SqlButtonMenuTable(connection);
  }

  @Override
  public MessageEventTable messageEvents() {
    return new SqlMessageEventTable(connection);
  }
}
