package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.LaneStatus;
import dev.laneway.store.api.ClusterTable.LaneEntry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Balances sessions between nodes. At the end of each transaction, the sessions that wait for a
 * permit join their lane's shared queue, and this node's free permits go to the head of that queue.
 */
public final class SharedLaneQueues {
  /** Extra entries to read, because the first ones can be pinned to other nodes. */
  private static final int EXTRA_ENTRY_COUNT = 16;

  private static final int MAX_SESSIONS_PER_TRANSACTION = 100;
  private static final long MIN_LOCK_RETRY_MILLIS = 2;

  /**
   * A node that holds an unpinned session's lock for this long has stalled or lost its connection.
   */
  private static final long LOCK_TIMEOUT_MILLIS = 1000;

  /** A lane's wait for another node to start or unlock the first session of its shared queue. */
  private static final class LockWait {
    final String sessionKey;
    final long startMillis;
    boolean retryScheduled;

    LockWait(String sessionKey, long startMillis) {
      this.sessionKey = sessionKey;
      this.startMillis = startMillis;
    }
  }

  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final Dispatcher<MessageGroup> dispatcher;
  private final SharedQueueGate gate;
  private final WaitingSessionPublisher publisher;
  private final NavigableSet<String> lanesToFill = new TreeSet<>();
  private final Map<String, LockWait> lockWaitsByLane = new HashMap<>();

  /** The lanes that had no free permit here at the end of the previous transaction. */
  private List<String> fullLanes = List.of();

  private int remainingSessionCount;
  private boolean draining;

  public SharedLaneQueues(
      TransactionLoop loop,
      SessionCache sessions,
      Dispatcher<MessageGroup> dispatcher,
      SharedQueueGate gate,
      WaitingSessionPublisher publisher) {
    this.loop = loop;
    this.sessions = sessions;
    this.dispatcher = dispatcher;
    this.gate = gate;
    this.publisher = publisher;
  }

  /** Makes the current transaction read the lane's shared queue, if the lane has a free permit. */
  void scheduleFill(String lane) {
    lanesToFill.add(lane);
  }

  /** Ends a transaction's tasks. */
  void rebalance(Transaction transaction) {
    // After a rollback the next poll fills the lanes, so that a failure does not repeat in a loop.
    transaction.onRollback(_ -> {
      lanesToFill.clear();
      fullLanes = List.of();
    });
    publisher.unlockUnloaded(transaction);
    lanesToFill.addAll(fullLanes);
    lanesToFill.addAll(publisher.updateEntries(transaction, draining));
    remainingSessionCount = MAX_SESSIONS_PER_TRANSACTION;
    while (!lanesToFill.isEmpty() && remainingSessionCount > 0) {
      int previousCount = remainingSessionCount;
      fillLane(transaction, lanesToFill.removeFirst());
      if (remainingSessionCount < previousCount) {
        lanesToFill.addAll(publisher.updateEntries(transaction, draining));
      }
    }
    if (!lanesToFill.isEmpty()) {
      loop.post(_ -> {});
    }
    publisher.releaseUnpinned(transaction);
    fullLanes =
        dispatcher.lanes().stream()
            .filter(lane -> lane.running().size() >= lane.cap())
            .map(LaneStatus::name)
            .toList();
  }

  boolean isDraining() {
    return draining;
  }

  /** Stops taking sessions from the shared queues and from failed nodes. */
  void drain() {
    draining = true;
  }

  void onConnectionLost() {
    publisher.onConnectionLost();
  }

  /** Gives each free permit of {@code lane} to the first session that this node can run. */
  private void fillLane(Transaction transaction, String lane) {
    LockWait previousWait = lockWaitsByLane.remove(lane);
    int limit =
        Math.min(dispatcher.getFreePermitCount(lane), remainingSessionCount) + EXTRA_ENTRY_COUNT;
    Set<String> skippedKeys = new HashSet<>();
    for (boolean hasMore = true; hasMore && hasFreePermit(lane); limit *= 2) {
      List<LaneEntry> entries = transaction.tables().cluster().listLaneQueue(lane, limit);
      hasMore = entries.size() == limit;
      for (LaneEntry entry : entries) {
        gate.markNonEmpty(transaction, lane);
        String key = entry.sessionKey();
        if (!hasFreePermit(lane)) {
          return;
        } else if (skippedKeys.contains(key)) {
          continue;
        }
        switch (takeSession(transaction, key, lane)) {
          case ADMITTED -> {
            if (--remainingSessionCount == 0) {
              scheduleFill(lane);
              return;
            }
          }
          case NOT_WAITING -> {
            // Its entry is withdrawn first, which can change the order.
            remainingSessionCount--;
            scheduleFill(lane);
            return;
          }
          case LOCKED -> {
            if (!entry.pinned() && awaitLock(lane, key, previousWait)) {
              return;
            }
            skippedKeys.add(key);
          }
        }
      }
    }
  }

  private boolean hasFreePermit(String lane) {
    return !draining && dispatcher.getFreePermitCount(lane) > 0;
  }

  private enum TakeResult {
    ADMITTED,
    NOT_WAITING,
    LOCKED
  }

  private TakeResult takeSession(Transaction transaction, String key, String lane) {
    boolean admitted =
        gate.admitDuring(
            key,
            lane,
            () -> sessions.tryOpen(transaction, key).ifPresent(_ -> dispatcher.offerPermit(key)));
    if (admitted) {
      publisher.dequeueSession(transaction, key);
      return TakeResult.ADMITTED;
    }
    return publisher.markPossiblyStale(key) ? TakeResult.NOT_WAITING : TakeResult.LOCKED;
  }

  /**
   * Schedules another attempt at an unpinned session that another node has locked, which normally
   * lasts for one transaction. Returns false after {@link #LOCK_TIMEOUT_MILLIS}.
   */
  private boolean awaitLock(String lane, String key, @Nullable LockWait previousWait) {
    long now = loop.timers().now();
    LockWait wait =
        lockWaitsByLane.computeIfAbsent(
            lane,
            _ ->
                previousWait != null && previousWait.sessionKey.equals(key)
                    ? previousWait
                    : new LockWait(key, now));
    long elapsedMillis = now - wait.startMillis;
    if (elapsedMillis >= LOCK_TIMEOUT_MILLIS) {
      return false;
    }
    if (!wait.retryScheduled) {
      wait.retryScheduled = true;
      loop.timers()
          .schedule(
              Math.max(MIN_LOCK_RETRY_MILLIS, elapsedMillis),
              () -> {
                wait.retryScheduled = false;
                scheduleFill(lane);
              });
    }
    return true;
  }
}
