package dev.laneway.plugin.session;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a session.
 *
 * @param history the newest entries, oldest first
 * @param messages all messages without an outcome and the newest with one, oldest first
 * @param settings the values of {@code mode}, {@code debounce}, {@code cap} and {@code drop}
 * @param draft the active run's uncommitted streamed text, or null
 */
public record SessionView(
    SessionInfo info,
    List<HistoryItem> history,
    List<MessageStatus> messages,
    Map<String, Resolved> settings,
    @Nullable Draft draft) {

  /** The effective {@code value} of a setting and its {@code source}. */
  public record Resolved(String value, String source) {}

  /** Streamed {@code text} that answers the message {@code messageId}. */
  public record Draft(String messageId, String text) {}
}
