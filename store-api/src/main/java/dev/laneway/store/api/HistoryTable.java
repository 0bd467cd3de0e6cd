package dev.laneway.store.api;

import dev.laneway.plugin.session.HistoryItem;
import java.util.List;

/** The history entries of all sessions. Results are in ascending order of position. */
public interface HistoryTable {
  void append(String sessionKey, HistoryItem item);

  /** Returns the entries at or after {@code position}. */
  List<HistoryItem> listFrom(String sessionKey, long position);

  /** Returns the last {@code limit} entries before {@code position}. */
  List<HistoryItem> listBefore(String sessionKey, long position, int limit);

  /** Replaces the text of the user entry at {@code position}. */
  void updateUserText(String sessionKey, long position, String text);
}
