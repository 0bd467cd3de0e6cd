package dev.laneway.store.api;

import dev.laneway.store.model.StoredTask;
import dev.laneway.store.model.TaskSpec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Background tasks and the runs that wait for them. Corrupt rows are handled as in {@link
 * JobTable}.
 */
public interface TaskTable {
  /** The number of most recently ended tasks that are retained. */
  int MAX_ENDED_TASKS = 100;

  /**
   * A run in {@code sessionKey} is blocked on the task {@code taskId}, which runs in {@code
   * awaitedSessionKey}.
   */
  record Wait(String sessionKey, long taskId, String awaitedSessionKey) {}

  /** Inserts an unfinished task with an id that is never reused. */
  StoredTask insert(TaskSpec spec, String messageId, Instant createdAt);

  /**
   * Records the result of a task, and deletes the oldest ended tasks beyond {@link
   * #MAX_ENDED_TASKS}.
   */
  void markEnded(long id, StoredTask.Result result);

  Optional<StoredTask> findUnfinished(long id);

  /** Returns the oldest {@code limit} unfinished tasks. */
  List<StoredTask> listUnfinished(int limit);

  /** Returns the unfinished tasks whose owner's session is {@code sessionKey}, oldest first. */
  List<StoredTask> listUnfinishedByOwner(String sessionKey);

  /** Returns the retained ended tasks, most recently ended first. */
  List<StoredTask> listEnded();

  /** Stores a session's only wait. It expires when the session's stored epoch changes. */
  void putWait(Wait wait);

  /** Returns the session's wait, unless it has expired. */
  Optional<Wait> findWait(String sessionKey);

  /** Deletes {@code wait}, unless a wait for another task has replaced it. */
  void deleteWait(Wait wait);
}
