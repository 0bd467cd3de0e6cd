package dev.laneway.background.schedule;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.SessionRow;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;

/** Formats the end of a session's history for the prompt of a run in another session. */
final class HistoryExcerpt {
  private static final int MAX_ENTRIES = 100;
  private static final int MAX_CHARACTERS = 12_000;
  private static final int MAX_LINE_LENGTH = 3000;

  private HistoryExcerpt() {}

  /**
   * Returns the latest entries that are still in the model's context, one line each; empty if none.
   */
  static String format(Transaction transaction, SessionRow session) {
    Deque<String> lines = new ArrayDeque<>();
    int remainingCharacters = MAX_CHARACTERS;
    for (HistoryItem item :
        transaction
            .tables()
            .history()
            .listBefore(session.key(), Long.MAX_VALUE, MAX_ENTRIES)
            .reversed()) {
      String line = formatEntry(item);
      remainingCharacters -= line.length();
      if (remainingCharacters < 0 || item.position() < session.contextFrom()) {
        break;
      }
      if (!line.isEmpty()) {
        lines.addFirst(line);
      }
    }
    return lines.isEmpty()
        ? ""
        : "[The conversation so far ends like this:]\n" + String.join("\n", lines) + "\n\n";
  }

  private static String formatEntry(HistoryItem item) {
    String text =
        switch (item.entry()) {
          case Entry.User user -> Excerpts.toCodeSpan(user.senderName()) + ": " + user.text();
          case Entry.Assistant answer -> answer.text().isBlank() ? "" : "You: " + answer.text();
          case Entry.Compaction(String summary) -> "A summary of what came earlier: " + summary;
          case Entry.ToolResult _, Entry.Unfinished _, Entry.Reset _ -> "";
        };
    return text.isEmpty()
        ? ""
        : "- "
            + item.at().truncatedTo(ChronoUnit.SECONDS)
            + " "
            + Excerpts.truncateToLine(text, MAX_LINE_LENGTH);
  }
}
