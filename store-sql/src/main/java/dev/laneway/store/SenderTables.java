package dev.laneway.store;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * How each table takes part in the export and erasure of a sender. A test requires every table to
 * be listed.
 */
final class SenderTables {
  /**
   * The tables whose rows are deleted by {@code sender_id}, with the columns that an export
   * contains.
   */
  static final Map<String, String> BY_SENDER =
      new TreeMap<>(
          Map.of(
              "messages",
                  "received_at, session_key, channel, account, chat, thread, platform_id,"
                      + " sender_name, kind, outcome, body",
              "group_context",
                  "received_at, channel, account, chat, thread, platform_id, sender_name,"
                      + " attachment_names, body",
              "daily_usage",
                  "utc_date, channel, chat, agent_id, model, input_tokens, output_tokens,"
                      + " cache_read_tokens, cache_write_tokens, reasoning_tokens",
              "cron_jobs",
                  "created_at, name, schedule_kind, schedule_value, time_zone, mode, channel, chat,"
                      + " body",
              "tasks", "created_at, kind, label, session_key, outcome",
              "paired_senders", "approved_at, channel, account, sender_name",
              "pairing_requests", "expires_at, channel, account, chat, sender_name, body",
              "rejection_log", "created_at, channel, account, chat, sender_name, reason",
              "files", "created_at, session_key, name, media_type",
              "button_menus", "expires_at, channel, account, chat"));

  /** The rollups whose rows are deleted by {@code sender_id}. An export omits them as redundant. */
  static final List<String> ROLLUPS_BY_SENDER = List.of("monthly_usage");

  /** The tables whose rows are deleted with their message, by {@code message_id}. */
  static final List<String> BY_MESSAGE =
      List.of("outbox", "message_events", "approvals", "button_menus");

  /** The tables whose rows are deleted with their session, by {@code session_key}. */
  static final List<String> BY_SESSION =
      List.of(
          "history",
          "files",
          "group_context",
          "pending_history",
          "approvals",
          "button_menus",
          "task_waits",
          "forwarded_requests",
          "lane_queue",
          "sessions");

  /** The tables whose rows are deleted by the sender's private {@code chat}. */
  static final List<String> BY_CHAT = List.of("previews", "retry_after_deadlines");

  /** The tables whose rows are deleted if their content is or contains the sender's id. */
  static final List<String> BY_CONTENT = List.of("key_values", "quarantined_rows");

  /**
   * The full-text index and the usage totals, which follow the other tables, and the tables that
   * hold nothing about senders.
   */
  static final Pattern NOT_ERASED_DIRECTLY =
      Pattern.compile(
          "search_(queue|entries|(message|history)_terms.*)|daily_usage_totals|counters|server_starts|laneway_format|sqlite_.*");

  private SenderTables() {}
}
