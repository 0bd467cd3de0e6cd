package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.queue.PermitGate;
import dev.laneway.store.model.ExecutionOptions;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes lanes fair across nodes with one rule: a session takes a permit only if the lane's shared
 * queue is empty, or if {@link SharedLaneQueues} has selected it from that queue.
 */
public final class SharedQueueGate implements PermitGate {
  private record Turn(String sessionKey, String lane) {}

  private final TransactionLoop loop;

  /** Valid in {@link #cachedTransaction}, so that a transaction reads each queue at most once. */
  private final Map<String, Boolean> isEmptyByLane = new HashMap<>();

  private @Nullable Transaction cachedTransaction;
  private @Nullable Turn selectedTurn;

  public SharedQueueGate(TransactionLoop loop) {
    this.loop = loop;
  }

  @Override
  public boolean tryAdmit(String sessionKey, String lane) {
    if (selectedTurn != null && selectedTurn.equals(new Turn(sessionKey, lane))) {
      selectedTurn = null;
      return true;
    }
    return isQueueEmpty(loop.currentTransaction(), lane);
  }

  /**
   * Admits the session once to {@code lane} while {@code requestPermit} runs. Returns true if it
   * has taken the permit.
   */
  boolean admitDuring(String sessionKey, String lane, Runnable requestPermit) {
    selectedTurn = new Turn(sessionKey, lane);
    try {
      requestPermit.run();
      return selectedTurn == null;
    } finally {
      selectedTurn = null;
    }
  }

  /** Records that {@code transaction} has written or read an entry of the lane's shared queue. */
  void markNonEmpty(Transaction transaction, String lane) {
    getCache(transaction).put(lane, false);
  }

  /** Prefetches what {@link #tryAdmit} reads for a user's message. */
  static void prefetchMainQueue(Transaction transaction) {
    ExecutionOptions.MAIN_LANES.forEach(
        lane -> transaction.tables().cluster().prefetchLaneQueue(lane, 1));
  }

  /** Returns false if the read fails, which also fails {@code transaction}. */
  private boolean isQueueEmpty(Transaction transaction, String lane) {
    Map<String, Boolean> cache = getCache(transaction);
    if (!cache.containsKey(lane)) {
      transaction.runCatching(
          () -> cache.put(lane, transaction.tables().cluster().listLaneQueue(lane, 1).isEmpty()));
    }
    return cache.getOrDefault(lane, false);
  }

  @SuppressWarnings("ReferenceEquality") // Transactions are compared by identity.
  private Map<String, Boolean> getCache(Transaction transaction) {
    if (cachedTransaction != transaction) {
      cachedTransaction = transaction;
      isEmptyByLane.clear();
    }
    return isEmptyByLane;
  }
}
