package dev.laneway.store.api;

import java.util.List;

/**
 * Task output that is appended to a session's history once its active run ends. Corrupt rows are
 * handled as in {@link JobTable}.
 */
public interface PendingHistoryTable {
  /** An assistant entry, with the ids of files that are already stored in {@code sessionKey}. */
  record PendingEntry(long id, String sessionKey, String text, List<String> fileIds) {}

  /** Returns an entry id that is never reused. */
  long allocateId();

  void insert(PendingEntry entry);

  void delete(long id);

  /** Returns a session's entries, oldest first. */
  List<PendingEntry> listBySession(String sessionKey);

  /** Returns up to {@code limit} sessions that have entries, ordered by their oldest entry. */
  List<String> listSessions(int limit);
}
