package dev.laneway.pipeline.cluster;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.outage.SuspensionManager;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.WaitRecorder;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.LaneStatus;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.WaitCause;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps an entry in a shared queue for exactly the sessions that wait for a permit, and releases
 * those that another node can run.
 */
public final class WaitingSessionPublisher {
  private record Entry(String lane, String sender, boolean pinned) {}

  private final ClusterNotifier notifier;
  private final SessionLocks locks;
  private final SessionCache sessions;
  private final Dispatcher<MessageGroup> dispatcher;
  private final ActiveRuns activeRuns;
  private final MessageAggregator aggregator;
  private final SuspensionManager suspensions;
  private final SharedQueueGate gate;

  /** The stored entries of loaded sessions. Between transactions, all are pinned. */
  private final Map<String, Entry> entriesBySession = new LinkedHashMap<>();

  /** The lane of each released session, until its lock is released too. */
  private final Map<String, String> laneByReleasedSession = new HashMap<>();

  public WaitingSessionPublisher(
      ClusterNotifier notifier,
      SessionLocks locks,
      SessionCache sessions,
      Dispatcher<MessageGroup> dispatcher,
      ActiveRuns activeRuns,
      MessageAggregator aggregator,
      SuspensionManager suspensions,
      SharedQueueGate gate) {
    this.notifier = notifier;
    this.locks = locks;
    this.sessions = sessions;
    this.dispatcher = dispatcher;
    this.activeRuns = activeRuns;
    this.aggregator = aggregator;
    this.suspensions = suspensions;
    this.gate = gate;
  }

  /**
   * Writes the entries that are new or have changed, withdraws those of sessions that no longer
   * wait, and returns the affected lanes.
   *
   * @param draining true if this node starts no more runs
   */
  Set<String> updateEntries(Transaction transaction, boolean draining) {
    Map<String, Entry> expected = computeEntries(draining);
    // A restored session can have an entry from any node.
    Set<String> staleKeys = locks.takeRestored();
    entriesBySession.keySet().removeAll(staleKeys);
    staleKeys.addAll(entriesBySession.keySet());
    staleKeys.removeAll(expected.keySet());
    for (String key : staleKeys) {
      entriesBySession.remove(key);
      findActive(key)
          .ifPresent(session -> {
            sessions.touch(transaction, session);
            transaction.tables().cluster().withdrawSession(key);
          });
    }
    Set<String> changedLanes = new HashSet<>();
    expected.forEach((key, entry) -> {
      if (!entry.equals(entriesBySession.put(key, entry))) {
        sessions.touch(transaction, findActive(key).orElseThrow());
        transaction
            .tables()
            .cluster()
            .enqueueSession(key, entry.lane(), entry.sender(), entry.pinned());
        gate.markNonEmpty(transaction, entry.lane());
        changedLanes.add(entry.lane());
      }
    });
    return changedLanes;
  }

  /** Removes the entry of a session that has taken its permit. */
  void dequeueSession(Transaction transaction, String key) {
    transaction.tables().cluster().dequeueSession(key);
    entriesBySession.remove(key);
    locks.forgetRestored(key);
  }

  /**
   * Makes {@link #updateEntries} rewrite or withdraw the session's entry. Returns false if this
   * node does not own the session.
   */
  boolean markPossiblyStale(String key) {
    boolean isOwned = findActive(key).isPresent();
    if (isOwned) {
      locks.onRestored(key);
    }
    return isOwned;
  }

  /** Unloads the waiting sessions that are not pinned. It must follow {@link #updateEntries}. */
  void releaseUnpinned(Transaction transaction) {
    for (String key : List.copyOf(entriesBySession.keySet())) {
      Entry entry = requireNonNull(entriesBySession.get(key));
      if (!entry.pinned()) {
        entriesBySession.remove(key);
        findActive(key).ifPresent(session -> releaseSession(transaction, session, entry.lane()));
      }
    }
  }

  /** Releases the locks of the sessions that earlier transactions unloaded. */
  void unlockUnloaded(Transaction transaction) {
    for (String key : locks.listUnloaded()) {
      if (sessions.findLoaded(key).isEmpty()
          && dispatcher.isIdle(key)
          && !sessions.hasPendingStoreFailure(key)) {
        locks.unlock(transaction, key);
        String lane = laneByReleasedSession.remove(key);
        if (lane != null) {
          notifier.send(transaction, new ClusterNotification.LaneWorkAvailable(lane));
        }
      }
    }
  }

  void onConnectionLost() {
    laneByReleasedSession.clear();
  }

  /** Omits runs that reacquire their permits, which precede every new run. */
  private Map<String, Entry> computeEntries(boolean draining) {
    List<LaneStatus> lanes = dispatcher.lanes();
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (LaneStatus status : lanes) {
      String lane = status.name();
      for (String key : status.waiting()) {
        findActive(key)
            .filter(_ -> !activeRuns.isRunning(key))
            .ifPresent(session ->
                entries.put(
                    key,
                    new Entry(lane, getNextSender(session), isPinned(session, lanes, draining))));
      }
    }
    return entries;
  }

  /**
   * A session stays on this node while it aggregates a message or executes a command. Unless this
   * node is draining, it also stays if it would lose its retry state, or a permit in another lane.
   * The latter could alternate between two full lanes indefinitely.
   */
  private boolean isPinned(Session session, List<LaneStatus> lanes, boolean draining) {
    return session.groups().stream()
            .anyMatch(group ->
                aggregator.isPending(group) || group.kind() == ExecutionOptions.Kind.COMMAND)
        || (!draining
            && (suspensions.hasRetryState(session)
                || lanes.stream().anyMatch(lane -> lane.running().contains(session.key()))));
  }

  /** Returns the fairness key of the session's next run. */
  private String getNextSender(Session session) {
    return session.groups().stream()
        .filter(
            group -> !aggregator.isPending(group) && group.kind() != ExecutionOptions.Kind.COMMAND)
        .min(
            Comparator.comparing((MessageGroup group) -> group.state().startedAt() == null)
                .thenComparingLong(MessageGroup::number))
        .map(group -> group.source().senderId())
        .orElse("");
  }

  private void releaseSession(Transaction transaction, Session session, String lane) {
    session.groups().stream()
        .findFirst()
        .ifPresent(head ->
            WaitRecorder.recordWait(transaction, head.first(), WaitCause.SHARED_LANE, lane));
    laneByReleasedSession.put(session.key(), lane);
    sessions.release(session);
  }

  private Optional<Session> findActive(String key) {
    return sessions.findLoaded(key).filter(session -> !session.isDiscarded());
  }
}
