package dev.laneway.pipeline.session;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.CollateralRollbackException;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.StoreException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tracks the sessions that must be loaded again after a start or a rollback, and their failures.
 */
final class ReloadTracker {
  private final Set<String> pendingKeys = new HashSet<>();
  private final Map<String, String> corruptionByKey = new HashMap<>();
  private final Map<String, String> rollbackErrors = new HashMap<>();
  private final Map<String, Integer> storeFailureCounts = new HashMap<>();
  private final Map<String, Timers.Timer> backoffTimers = new HashMap<>();

  /** Marks a session as needing a reload. Returns false if it was already marked. */
  boolean markPending(String key) {
    return pendingKeys.add(key);
  }

  /**
   * Records the timer of a delayed reload, which is cancelled if a request loads the session first.
   */
  void recordBackoffTimer(String key, Timers.Timer timer) {
    backoffTimers.put(key, timer);
  }

  boolean isPending(String key) {
    return pendingKeys.contains(key);
  }

  void recordRollback(Session session, RuntimeException cause) {
    rollbackErrors.putIfAbsent(
        session.key(), requireNonNullElse(cause.getMessage(), cause.toString()));
    if (cause instanceof StoreException || cause instanceof CollateralRollbackException) {
      recordStoreFailure(session);
    }
  }

  void recordStoreFailure(Session session) {
    // A session that never committed has started no run.
    if (session.committed) {
      storeFailureCounts.put(session.key(), session.storeFailureCount + 1);
    }
  }

  /** Records why a session could not be loaded, if a retry would fail the same way. */
  void recordLoadFailure(String key, RuntimeException cause) {
    if (cause instanceof CorruptRowException) {
      corruptionByKey.putIfAbsent(key, String.valueOf(cause.getMessage()));
    } else if (!(cause instanceof StoreException)) {
      corruptionByKey.putIfAbsent(key, cause.toString());
    }
  }

  /**
   * Returns the error of the rollback that discarded the session, if it has not been reloaded
   * since.
   */
  Optional<String> findRollbackError(String key) {
    return Optional.ofNullable(rollbackErrors.get(key));
  }

  Optional<String> findCorruption(String key) {
    return Optional.ofNullable(corruptionByKey.get(key));
  }

  /** Returns how many failed commits have discarded the session since it was last idle. */
  int getStoreFailureCount(String key) {
    return storeFailureCounts.getOrDefault(key, 0);
  }

  /**
   * Stops tracking a session that is loaded, or owned by another node, once the transaction
   * commits.
   */
  void markResolved(Transaction transaction, String key) {
    if (pendingKeys.contains(key) || corruptionByKey.containsKey(key)) {
      transaction.afterCommit(() -> {
        pendingKeys.remove(key);
        corruptionByKey.remove(key);
        storeFailureCounts.remove(key);
        rollbackErrors.remove(key);
        Optional.ofNullable(backoffTimers.remove(key)).ifPresent(Timers.Timer::cancel);
      });
    }
  }
}
