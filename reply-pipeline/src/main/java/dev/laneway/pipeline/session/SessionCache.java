package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.StoredMessage;
import dev.laneway.support.Backoff;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The loaded sessions: those with unfinished messages, and those that the current transaction uses.
 *
 * <p>The rows are authoritative. A rollback discards every session that the transaction touched,
 * aborts its run, and reloads it from its rows, exactly as a restart does.
 */
public final class SessionCache {
  /**
   * After this many rollbacks of a session, its reloads back off, which bounds the repeated model
   * calls.
   */
  private static final int MAX_UNDELAYED_RELOADS = 5;

  private static final Backoff RELOAD_BACKOFF =
      new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  private static final Duration RELOAD_RETRY_DELAY = Duration.ofSeconds(1);

  private final TransactionLoop loop;
  private final SessionEventBus events;
  private final SessionOwnership ownership;
  private final Supplier<SessionScheduling> scheduling;
  private final CommitRetrier reloadRetrier;
  private final ReloadTracker reloads = new ReloadTracker();
  private final Map<String, Session> loaded = new HashMap<>();
  private int unfinishedCount;
  private long unfinishedBytes;

  /**
   * Creates a cache.
   *
   * @param scheduling resolved lazily, because the queues in turn use this cache
   */
  public SessionCache(
      TransactionLoop loop,
      SessionEventBus events,
      SessionOwnership ownership,
      Supplier<SessionScheduling> scheduling) {
    this.loop = loop;
    this.events = events;
    this.ownership = ownership;
    this.scheduling = scheduling;
    this.reloadRetrier = new CommitRetrier(loop, RELOAD_RETRY_DELAY);
  }

  /** Schedules the loading of every session with unfinished messages, oldest first. */
  public void recover(Transaction transaction) {
    for (String key : transaction.tables().messages().listSessionsWithUnfinished()) {
      if (reloads.markPending(key)) {
        reloadRetrier.submit(next -> reload(next, key));
      }
    }
  }

  /** Like {@link #tryOpen}, for a session that this node is known to own. */
  public Session open(Transaction transaction, String key) {
    return tryOpen(transaction, key)
        .orElseThrow(() -> new StoreException("Another node owns the session " + key));
  }

  /** Opens a session for modification, creating it if needed. Empty if another node owns it. */
  public Optional<Session> tryOpen(Transaction transaction, String key) {
    Session session = loaded.get(key);
    if ((session != null && session.isDiscarded() && ownership.isShared())
        || !ownership.tryAcquire(transaction, key)) {
      return Optional.empty();
    }
    if (session == null) {
      return Optional.of(load(transaction, key));
    }
    // In its own scope, so that an exception of the caller does not count as an attempt of the
    // session's run.
    transaction.runCatching(() -> touch(transaction, session));
    return Optional.of(session);
  }

  /** Acquires an unloaded session for this transaction, without loading it. */
  public boolean tryLockUnloaded(Transaction transaction, String key) {
    if (loaded.containsKey(key) || !ownership.tryAcquire(transaction, key)) {
      return false;
    }
    transaction.afterCommit(() -> ownership.onUnloaded(key));
    transaction.onRollback(_ -> ownership.onUnloaded(key));
    return true;
  }

  /** Returns the session if it is loaded. The caller must not modify it. */
  public Optional<Session> findLoaded(String key) {
    loop.checkInLoop();
    return Optional.ofNullable(loaded.get(key));
  }

  /** Returns the loaded sessions. The caller must not modify them. */
  public Stream<Session> streamLoaded() {
    loop.checkInLoop();
    return loaded.values().stream();
  }

  /**
   * Returns true if a failed commit discarded the session and it has not been reloaded. Another
   * node would treat that as a crash and count an attempt.
   */
  public boolean hasPendingStoreFailure(String key) {
    return reloads.getStoreFailureCount(key) > 0;
  }

  /** Enlists {@code session} in {@code transaction}. It must precede the first modification. */
  @SuppressWarnings("ReferenceEquality") // Transactions are compared by identity.
  public void touch(Transaction transaction, Session session) {
    if (session.touchedIn == transaction) {
      return;
    }
    session.touchedIn = transaction;
    transaction.beforeCommit(() -> session.save(transaction));
    transaction.afterCommit(() -> onCommit(session));
    transaction.onRollback(cause -> onRollback(session, cause));
  }

  /** Discards a touched session's in-memory state, leaving its rows for another process. */
  public void release(Session session) {
    session.discard();
    scheduling.get().evict(session);
  }

  /**
   * Discards every session, after a lost connection has released their locks. Those that no other
   * node takes over are reloaded without counting an attempt.
   */
  public void discardAll() {
    List<Session> sessions = List.copyOf(loaded.values());
    loaded.clear();
    // All are marked first, so that a permit released by one starts no run for another.
    sessions.forEach(Session::discard);
    for (Session session : sessions) {
      updateTotals(session, List.of());
      reloads.recordStoreFailure(session);
      if (reloads.markPending(session.key())) {
        reloadRetrier.submitDelayed(next -> reload(next, session.key()));
      }
      scheduling.get().evict(session);
    }
  }

  public int size() {
    return loaded.size();
  }

  /** Returns the number of unfinished message groups as of the last commit. */
  public int getUnfinishedCount() {
    return unfinishedCount;
  }

  /** Returns the estimated heap size of those message groups. */
  public long getUnfinishedBytes() {
    return unfinishedBytes;
  }

  private void reload(Transaction transaction, String key) {
    if (reloads.isPending(key)) {
      tryOpen(transaction, key);
      reloads.markResolved(transaction, key);
    }
  }

  private Session load(Transaction transaction, String key) {
    // Outside the try block, because it rethrows an earlier task's failure.
    Tables tables = transaction.tables();
    Optional<String> corruption = reloads.findCorruption(key);
    try {
      corruption.ifPresent(_ -> tables.repairSession(key));
      SessionRow row = tables.sessions().find(key).orElse(null);
      Session session = new Session(key, row, events);
      session.storeFailureCount = reloads.getStoreFailureCount(key);
      loaded.put(key, session);
      touch(transaction, session);
      reloads.markResolved(transaction, key);
      List<StoredMessage> unfinished =
          row == null ? List.of() : tables.messages().listUnfinished(key);
      if (!unfinished.isEmpty()) {
        session.updateRow(SessionRow::withNextEpoch);
        ownership.onRestored(key);
        WaitRecorder.recordReload(transaction, unfinished, reloads.findRollbackError(key));
        boolean afterStoreFailure = session.storeFailureCount > 0;
        corruption.ifPresentOrElse(
            error -> scheduling.get().failCorrupt(transaction, session, unfinished, error),
            () -> scheduling.get().restore(transaction, session, unfinished, afterStoreFailure));
      }
      return session;
    } catch (RuntimeException e) {
      reloads.recordLoadFailure(key, e);
      throw e;
    }
  }

  private void onCommit(Session session) {
    session.touchedIn = null;
    session.committed = true;
    updateTotals(session, session.isDiscarded() ? List.of() : session.groups());
    if (session.countedGroups == 0) {
      unload(session);
    }
  }

  private void onRollback(Session session, RuntimeException cause) {
    updateTotals(session, List.of());
    session.discard();
    reloads.recordRollback(session, cause);
    String key = session.key();
    if (reloads.markPending(key)) {
      int excessFailureCount = reloads.getStoreFailureCount(key) - MAX_UNDELAYED_RELOADS;
      if (excessFailureCount > 0) {
        reloads.recordBackoffTimer(
            key,
            loop.timers()
                .schedule(
                    RELOAD_BACKOFF.getMaxDelay(excessFailureCount).toMillis(),
                    () -> reloadRetrier.submit(next -> reload(next, key))));
      } else {
        reloadRetrier.submitDelayed(next -> reload(next, key));
      }
    }
    unload(session);
    loop.postPriority(_ -> scheduling.get().evict(session));
  }

  private void unload(Session session) {
    loaded.remove(session.key(), session);
    ownership.onUnloaded(session.key());
  }

  private void updateTotals(Session session, Collection<MessageGroup> groups) {
    long byteCount = 0;
    for (MessageGroup group : groups) {
      byteCount += group.estimateBytes();
    }
    unfinishedCount += groups.size() - session.countedGroups;
    unfinishedBytes += byteCount - session.countedBytes;
    session.countedGroups = groups.size();
    session.countedBytes = byteCount;
  }
}
