package dev.laneway.store;

import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Mode;
import dev.laneway.store.api.ApprovalTable;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.Job;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import dev.laneway.store.model.Schedule;
import dev.laneway.store.model.SettingSource;
import dev.laneway.store.model.TaskSpec;
import dev.laneway.store.model.WaitCause;

/**
 * The code that represents each enum constant in columns and cluster messages. The codes are the
 * stored format: a constant can be renamed, but changing a code requires a migration.
 */
final class StoredCodes {
  static final EnumCodec<Phase> PHASE =
      new EnumCodec<>(
          Phase.class,
          constant ->
              switch (constant) {
                case ASSEMBLING -> "assembling";
                case QUEUED -> "queued";
                case FOLDED -> "folded";
                case RUNNING -> "running";
                case STEERED -> "steered";
                case ENDED -> "ended";
              });

  static final EnumCodec<WaitCause> WAIT_CAUSE =
      new EnumCodec<>(
          WaitCause.class,
          constant ->
              switch (constant) {
                case FRAGMENTS -> "fragments";
                case DOWNLOADS -> "downloads";
                case ACTIVE_RUN -> "active_run";
                case EARLIER_MESSAGES -> "earlier_messages";
                case DEBOUNCE -> "debounce";
                case LANE -> "lane";
                case SHARED_LANE -> "shared_lane";
                case PROVIDER -> "provider";
                case SUSPENDED_SESSION -> "suspended_session";
                case RESTART -> "restart";
                case CRASH -> "crash";
                case ROLLBACK -> "rollback";
              });

  static final EnumCodec<Outcome> OUTCOME =
      new EnumCodec<>(
          Outcome.class,
          constant ->
              switch (constant) {
                case ANSWERED -> "answered";
                case HANDLED -> "handled";
                case SUMMARIZED -> "summarized";
                case SUPERSEDED -> "superseded";
                case DROPPED -> "dropped";
                case REFUSED -> "refused";
                case CANCELLED -> "cancelled";
                case FAILED -> "failed";
              });

  static final EnumCodec<Role> ROLE =
      new EnumCodec<>(
          Role.class,
          constant ->
              switch (constant) {
                case MEMBER -> "member";
                case OWNER -> "owner";
                case ADMIN -> "admin";
              });

  static final EnumCodec<MessageSource.AccessAttribute.Kind> ACCESS_ATTRIBUTE_KIND =
      new EnumCodec<>(
          MessageSource.AccessAttribute.Kind.class,
          constant ->
              switch (constant) {
                case SENDER -> "SENDER";
                case ALIAS -> "ALIAS";
                case ROLE -> "ROLE";
                case GROUP -> "ROOM";
              });

  static final EnumCodec<ExecutionOptions.Kind> MESSAGE_KIND =
      new EnumCodec<>(
          ExecutionOptions.Kind.class,
          constant ->
              switch (constant) {
                case PROMPT -> "prompt";
                case COMMAND -> "command";
                case COMPACT -> "compact";
                case REPORT -> "report";
                case BACKGROUND -> "background";
              });

  static final EnumCodec<Mode> QUEUE_MODE =
      new EnumCodec<>(
          Mode.class,
          constant ->
              switch (constant) {
                case STEER -> "steer";
                case FOLLOWUP -> "followup";
                case COLLECT -> "collect";
                case INTERRUPT -> "interrupt";
              });

  static final EnumCodec<ReasoningEffort> REASONING_EFFORT =
      new EnumCodec<>(
          ReasoningEffort.class,
          constant ->
              switch (constant) {
                case OFF -> "off";
                case MINIMAL -> "minimal";
                case LOW -> "low";
                case MEDIUM -> "medium";
                case HIGH -> "high";
                case XHIGH -> "xhigh";
                case MAX -> "max";
              });

  static final EnumCodec<DropPolicy> DROP_POLICY =
      new EnumCodec<>(
          DropPolicy.class,
          constant ->
              switch (constant) {
                case SUMMARIZE -> "summarize";
                case OLD -> "old";
                case NEW -> "new";
              });

  static final EnumCodec<SettingSource> SETTING_SOURCE =
      new EnumCodec<>(
          SettingSource.class,
          constant ->
              switch (constant) {
                case INLINE -> "inline";
                case SESSION -> "session";
                case CHANNEL -> "channel";
                case PLUGIN -> "plugin";
                case GLOBAL -> "global";
                case BUILT_IN -> "built_in";
              });

  static final EnumCodec<EntryKind> ENTRY_KIND =
      new EnumCodec<>(
          EntryKind.class,
          constant ->
              switch (constant) {
                case USER -> "user";
                case ASSISTANT -> "assistant";
                case TOOL_RESULT -> "tool_result";
                case UNFINISHED -> "unfinished";
                case COMPACTION -> "compaction";
                case RESET -> "reset";
              });

  static final EnumCodec<OutboxRow.State> OUTBOX_STATE =
      new EnumCodec<>(
          OutboxRow.State.class,
          constant ->
              switch (constant) {
                case PENDING -> "pending";
                case UNCERTAIN -> "uncertain";
                case SENT -> "sent";
                case UNDELIVERABLE -> "undeliverable";
              });

  static final EnumCodec<SqlOutboxTable.PayloadKind> PAYLOAD_KIND =
      new EnumCodec<>(
          SqlOutboxTable.PayloadKind.class,
          constant ->
              switch (constant) {
                case TEXT -> "text";
                case FILE -> "file";
                case UNRENDERED -> "unrendered";
                case BUTTON_REMOVAL -> "button_removal";
              });

  static final EnumCodec<Button.Style> BUTTON_STYLE =
      new EnumCodec<>(
          Button.Style.class,
          constant ->
              switch (constant) {
                case DEFAULT -> "default";
                case PRIMARY -> "primary";
                case DANGER -> "danger";
              });

  static final EnumCodec<ApprovalTable.State> APPROVAL_STATE =
      new EnumCodec<>(
          ApprovalTable.State.class,
          constant ->
              switch (constant) {
                case PENDING -> "pending";
                case APPROVED -> "approved";
                case DENIED -> "denied";
                case EXPIRED -> "expired";
                case CANCELLED -> "cancelled";
              });

  static final EnumCodec<Schedule.Kind> SCHEDULE_KIND =
      new EnumCodec<>(
          Schedule.Kind.class,
          constant ->
              switch (constant) {
                case AT -> "at";
                case EVERY -> "every";
                case CRON -> "cron";
              });

  static final EnumCodec<Job.Mode> JOB_MODE =
      new EnumCodec<>(
          Job.Mode.class,
          constant ->
              switch (constant) {
                case REMINDER -> "reminder";
                case ISOLATED -> "isolated";
                case SESSION -> "session";
              });

  static final EnumCodec<TaskSpec.Kind> TASK_KIND =
      new EnumCodec<>(
          TaskSpec.Kind.class,
          constant ->
              switch (constant) {
                case CRON -> "cron";
                case CRON_IN_SESSION -> "cron_in_session";
                case HEARTBEAT -> "heartbeat";
                case SUBAGENT -> "subagent";
                case SESSION_CALL -> "call";
              });

  static final EnumCodec<Outlet.Reaction> REACTION =
      new EnumCodec<>(
          Outlet.Reaction.class,
          constant ->
              switch (constant) {
                case QUEUED -> "queued";
                case STEERED -> "steered";
              });

  static final EnumCodec<ClusterNotification.StreamChanged.Change> STREAM_CHANGE =
      new EnumCodec<>(
          ClusterNotification.StreamChanged.Change.class,
          constant ->
              switch (constant) {
                case APPEND -> "append";
                case RESTART -> "restart";
                case TOOL -> "tool";
                case KEEP -> "keep";
                case DISCARD -> "discard";
              });

  private StoredCodes() {}
}
