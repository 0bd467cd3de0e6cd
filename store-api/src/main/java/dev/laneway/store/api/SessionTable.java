package dev.laneway.store.api;

import dev.laneway.plugin.session.Conversations;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of all sessions. */
public interface SessionTable {
  Optional<SessionRow> find(String key);

  void insert(SessionRow row);

  /**
   * Replaces the row. The transaction fails unless the stored epoch equals {@code expectedEpoch}.
   */
  void update(SessionRow row, long expectedEpoch);

  /**
   * Lists sessions in descending order of update time and then of key, as {@link
   * Conversations#list} does.
   */
  List<SessionRow> list(String keyPrefix, Conversations.@Nullable Cursor after, int limit);
}
