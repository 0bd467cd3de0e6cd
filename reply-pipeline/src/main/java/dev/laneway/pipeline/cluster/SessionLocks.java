package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.SessionOwnership;
import dev.laneway.store.api.ClusterTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Implements session ownership with one advisory lock per session. */
public final class SessionLocks implements SessionOwnership {
  private final TransactionLoop loop;
  private final Set<String> lockedKeys = new LinkedHashSet<>();
  private final Set<String> unloadedKeys = new LinkedHashSet<>();
  private final Set<String> restoredKeys = new LinkedHashSet<>();

  public SessionLocks(TransactionLoop loop) {
    this.loop = loop;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public boolean tryAcquire(Transaction transaction, String sessionKey) {
    if (!lockedKeys.contains(sessionKey)) {
      prefetch(transaction, sessionKey);
      if (!transaction.tables().cluster().tryLock(ClusterTable.Lock.forSession(sessionKey))) {
        return false;
      }
      lockedKeys.add(sessionKey);
      // Nothing else releases the lock if the transaction fails before the session is loaded.
      transaction.onRollback(_ -> onUnloaded(sessionKey));
    }
    unloadedKeys.remove(sessionKey);
    return true;
  }

  @Override
  public void prefetch(Transaction transaction, String sessionKey) {
    ClusterTable cluster = transaction.tables().cluster();
    if (!lockedKeys.contains(sessionKey)) {
      cluster.prefetchSessionLock(sessionKey);
    }
    cluster.prefetchSession(sessionKey);
    SharedQueueGate.prefetchMainQueue(transaction);
  }

  @Override
  public void onRestored(String sessionKey) {
    restoredKeys.add(sessionKey);
  }

  void forgetRestored(String sessionKey) {
    restoredKeys.remove(sessionKey);
  }

  /** Removes and returns the sessions that were restored since the previous call. */
  Set<String> takeRestored() {
    Set<String> keys = new LinkedHashSet<>(restoredKeys);
    restoredKeys.clear();
    return keys;
  }

  List<String> listLocked() {
    return List.copyOf(lockedKeys);
  }

  /** The lock is released in a later transaction, so that the next owner reads the last write. */
  @Override
  public void onUnloaded(String sessionKey) {
    if (unloadedKeys.add(sessionKey)) {
      loop.post(_ -> {});
    }
  }

  /**
   * Returns the sessions that earlier transactions unloaded and whose locks are not released yet.
   */
  List<String> listUnloaded() {
    return List.copyOf(unloadedKeys);
  }

  void unlock(Transaction transaction, String sessionKey) {
    // Removed first, because an unlock that throws an earlier write's failure still releases the
    // lock.
    if (lockedKeys.remove(sessionKey)) {
      transaction.tables().cluster().unlock(ClusterTable.Lock.forSession(sessionKey));
    }
    unloadedKeys.remove(sessionKey);
  }

  void onConnectionLost() {
    lockedKeys.clear();
    unloadedKeys.clear();
    restoredKeys.clear();
  }
}
