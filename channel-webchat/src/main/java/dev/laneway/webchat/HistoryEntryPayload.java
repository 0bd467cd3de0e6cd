package dev.laneway.webchat;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.StoredFile;
import java.time.Instant;
import java.util.List;

/**
 * A history entry as sent to the web app. Tool arguments and results are omitted.
 *
 * @param text the tool name, for a tool entry
 */
record HistoryEntryPayload(
    long position,
    Instant at,
    Kind kind,
    String messageId,
    String senderName,
    String text,
    List<StoredFile> files) {
  enum Kind {
    USER,
    ASSISTANT,
    UNFINISHED,
    TOOL,
    FAILED_TOOL,
    COMPACTION,
    RESET
  }

  static HistoryEntryPayload of(HistoryItem item) {
    return switch (item.entry()) {
      case Entry.User user ->
          new HistoryEntryPayload(
              item.position(),
              item.at(),
              Kind.USER,
              user.messageId(),
              user.senderName(),
              user.text(),
              user.files());
      case Entry.Assistant assistant ->
          new HistoryEntryPayload(
              item.position(),
              item.at(),
              Kind.ASSISTANT,
              assistant.messageId(),
              "",
              assistant.text(),
              assistant.files());
      case Entry.Unfinished unfinished ->
          ofTextOnly(item, Kind.UNFINISHED, unfinished.messageId(), unfinished.text());
      case Entry.ToolResult result ->
          ofTextOnly(item, result.error() ? Kind.FAILED_TOOL : Kind.TOOL, "", result.tool());
      case Entry.Compaction _ -> ofTextOnly(item, Kind.COMPACTION, "", "");
      case Entry.Reset _ -> ofTextOnly(item, Kind.RESET, "", "");
    };
  }

  private static HistoryEntryPayload ofTextOnly(
      HistoryItem item, Kind kind, String messageId, String text) {
    return new HistoryEntryPayload(
        item.position(), item.at(), kind, messageId, "", text, List.of());
  }
}
