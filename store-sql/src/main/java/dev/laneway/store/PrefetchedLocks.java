package dev.laneway.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The advisory locks that one transaction tries to acquire before its tasks ask for them. Those
 * that no task claims must be released when it ends.
 */
final class PrefetchedLocks {
  static final String TRY_LOCK = "SELECT 1 WHERE pg_try_advisory_lock(hashtextextended(:name, 0))";
  static final RowStatement UNLOCK =
      RowStatement.ofCall("pg_locks", "name", "pg_advisory_unlock(hashtextextended(:name, 0))");

  private final Set<SqlParameters> requests = new LinkedHashSet<>();

  /** A failed attempt stays, so that the rows that were fetched with it are never used. */
  private final Map<SqlParameters, Boolean> acquiredByLock = new HashMap<>();

  /** Returns false if {@code lock} has been requested before. */
  boolean addRequest(SqlParameters lock) {
    return !acquiredByLock.containsKey(lock) && requests.add(lock);
  }

  boolean isRequested(SqlParameters lock) {
    return requests.contains(lock);
  }

  List<SqlParameters> takeRequests() {
    List<SqlParameters> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  /** Stores the result of the batch of {@link #TRY_LOCK} for {@code locks}. */
  void addResults(List<SqlParameters> locks, ResultSet batchRows) throws SQLException {
    locks.forEach(lock -> acquiredByLock.put(lock, false));
    while (batchRows.next()) {
      acquiredByLock.put(locks.get(batchRows.getInt(BatchSql.ROW_NUMBER) - 1), true);
    }
  }

  /** Returns the result of the attempt, if there was one. The caller then owns an acquired lock. */
  Optional<Boolean> claim(SqlParameters lock) {
    return acquiredByLock.remove(lock, true)
        ? Optional.of(true)
        : Optional.ofNullable(acquiredByLock.get(lock));
  }

  /** Clears this object, and returns the locks that were acquired and not claimed. */
  List<SqlParameters> takeUnclaimed() {
    List<SqlParameters> unclaimed = new ArrayList<>(acquiredByLock.keySet());
    unclaimed.removeIf(lock -> !acquiredByLock.getOrDefault(lock, false));
    acquiredByLock.clear();
    requests.clear();
    return unclaimed;
  }
}
