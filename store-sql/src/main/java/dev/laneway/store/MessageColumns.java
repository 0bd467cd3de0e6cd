package dev.laneway.store;

import dev.laneway.plugin.session.Outcome;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.ResolvedValue;
import dev.laneway.store.model.TaskOwner;
import java.sql.SQLException;
import java.time.Duration;

/** Binds and reads the column groups that represent the parts of a message. */
final class MessageColumns {
  static final String SOURCE =
      "channel, account, chat, thread, platform_id, sender_id, sender_name, role, is_group,"
          + " access_attributes";
  static final String CONTENT = "body, quote, files, downloads, album";
  static final String OPTIONS =
      "kind, mode, mode_source, debounce_ms, debounce_source, cap, cap_source, drop_policy,"
          + " drop_source, lanes, task";
  static final String STATE =
      "phase, group_id, attempt_count, in_history, started_at, steered, outcome, ended_at, reason,"
          + " detail, notice, answer_message_id, suspended_ms";

  static final String OWNER = "owner_session_key, " + SOURCE;

  /** Matches the parameters of {@link #bindKey}. */
  static final String KEY_CONDITION =
      "channel = :channel AND account = :account AND chat = :chat AND platform_id = :platform_id";

  private MessageColumns() {}

  static SqlParameters bindKey(MessageKey key) {
    return SqlParameters.of(key.account()).set("chat", key.chat()).set("platform_id", key.id());
  }

  static SqlParameters bindSource(SqlParameters parameters, MessageSource source) {
    return parameters
        .setAccount(source.account())
        .setAddress(source.address())
        .set("platform_id", source.id())
        .set("sender_id", source.senderId())
        .set("sender_name", source.senderName())
        .set("role", StoredCodes.ROLE, source.role())
        .set("is_group", source.isGroup())
        .set("access_attributes", JsonArrayCodec.ACCESS_ATTRIBUTES, source.accessAttributes());
  }

  static MessageSource readSource(RowReader row) throws SQLException {
    return new MessageSource(
        row.getAccount(),
        row.getAddress(),
        row.getString("platform_id"),
        row.getString("sender_id"),
        row.getString("sender_name"),
        row.getEnum("role", StoredCodes.ROLE),
        row.getBoolean("is_group"),
        row.getList("access_attributes", JsonArrayCodec.ACCESS_ATTRIBUTES));
  }

  static SqlParameters bindOwner(SqlParameters parameters, TaskOwner owner) {
    return bindSource(parameters.set("owner_session_key", owner.sessionKey()), owner.source());
  }

  static TaskOwner readOwner(RowReader row) throws SQLException {
    return new TaskOwner(row.getString("owner_session_key"), readSource(row));
  }

  static SqlParameters bindContent(SqlParameters parameters, MessageContent content) {
    return parameters
        .set("body", content.text())
        .set("quote", content.quote())
        .set("files", JsonArrayCodec.FILES, content.files())
        .set("downloads", JsonArrayCodec.DOWNLOADS, content.downloads())
        .set("album", content.album());
  }

  static MessageContent readContent(RowReader row) throws SQLException {
    return new MessageContent(
        row.getString("body"),
        row.getString("quote"),
        row.getList("files", JsonArrayCodec.FILES),
        row.getList("downloads", JsonArrayCodec.DOWNLOADS),
        row.getString("album"));
  }

  static SqlParameters bindOptions(SqlParameters parameters, ExecutionOptions options) {
    ResolvedSettings settings = options.settings();
    return parameters
        .set("kind", StoredCodes.MESSAGE_KIND, options.kind())
        .set("mode", StoredCodes.QUEUE_MODE, settings.mode().value())
        .set("mode_source", StoredCodes.SETTING_SOURCE, settings.mode().source())
        .set("debounce_ms", settings.debounce().value())
        .set("debounce_source", StoredCodes.SETTING_SOURCE, settings.debounce().source())
        .set("cap", settings.cap().value())
        .set("cap_source", StoredCodes.SETTING_SOURCE, settings.cap().source())
        .set("drop_policy", StoredCodes.DROP_POLICY, settings.drop().value())
        .set("drop_source", StoredCodes.SETTING_SOURCE, settings.drop().source())
        .set("lanes", JsonArrayCodec.LANES, options.lanes())
        .set("task", options.taskId());
  }

  static ExecutionOptions readOptions(RowReader row) throws SQLException {
    return new ExecutionOptions(
        row.getEnum("kind", StoredCodes.MESSAGE_KIND),
        new ResolvedSettings(
            readSetting(row.getEnum("mode", StoredCodes.QUEUE_MODE), row, "mode_source"),
            readSetting(Duration.ofMillis(row.getLong("debounce_ms")), row, "debounce_source"),
            readSetting(row.getInt("cap"), row, "cap_source"),
            readSetting(row.getEnum("drop_policy", StoredCodes.DROP_POLICY), row, "drop_source")),
        row.getList("lanes", JsonArrayCodec.LANES),
        row.getString("task"));
  }

  private static <T> ResolvedValue<T> readSetting(T value, RowReader row, String sourceColumn)
      throws SQLException {
    return new ResolvedValue<>(value, row.getEnum(sourceColumn, StoredCodes.SETTING_SOURCE));
  }

  static SqlParameters bindState(SqlParameters parameters, ProcessingState state) {
    parameters
        .set("phase", StoredCodes.PHASE, state.phase())
        .set("group_id", state.groupNumber())
        .set("attempt_count", state.attemptCount())
        .set("suspended_ms", state.suspendedMillis())
        .set("in_history", state.inHistory())
        .set("started_at", state.startedAt())
        .set("steered", state.steered());
    OutcomeRecord outcome = state.outcome();
    return outcome == null
        ? parameters.setNull(
            "outcome", "ended_at", "reason", "detail", "notice", "answer_message_id")
        : parameters
            .set("outcome", StoredCodes.OUTCOME, outcome.outcome())
            .set("ended_at", state.endedAt())
            .set("reason", outcome.reason())
            .set("detail", outcome.detail())
            .set("notice", outcome.notice())
            .set("answer_message_id", state.answerMessageNumber());
  }

  static ProcessingState readState(RowReader row) throws SQLException {
    Outcome outcome = row.getNullableEnum("outcome", StoredCodes.OUTCOME);
    return new ProcessingState(
        row.getEnum("phase", StoredCodes.PHASE),
        row.getLong("group_id"),
        row.getInt("attempt_count"),
        row.getBoolean("in_history"),
        row.getNullableInstant("started_at"),
        row.getBoolean("steered"),
        outcome == null
            ? null
            : new OutcomeRecord(
                outcome, row.getString("reason"), row.getString("detail"), row.getString("notice")),
        outcome == null ? null : row.getInstant("ended_at"),
        row.getLong("answer_message_id"),
        row.getLong("suspended_ms"));
  }
}
