package dev.laneway.store.api;

import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** The locks, queues and notifications through which nodes on one database coordinate. */
public interface ClusterTable {
  /**
   * Acquires {@code lock} if it is free. The lock belongs to the write connection, not to the
   * transaction, and is held until {@link #unlock} or until that connection closes. All writes use
   * the same connection, so a node that has lost its locks cannot commit.
   */
  boolean tryLock(Lock lock);

  /**
   * Releases {@code lock} immediately, regardless of the transaction's result, and even if this
   * call throws the failure of an earlier write.
   */
  void unlock(Lock lock);

  /**
   * {@linkplain Tables Prefetches} {@link #tryLock} for a session whose lock this node does not
   * hold. The attempt precedes the other prefetched calls. If {@link #tryLock} is not called, the
   * lock is released when the transaction ends.
   */
  default void prefetchSessionLock(String sessionKey) {}

  /**
   * {@linkplain Tables Prefetches} a session's row, and whether it has unfinished messages or
   * forwarded requests.
   */
  default void prefetchSession(String sessionKey) {}

  /** Sends {@code notifications} to the other nodes, in order, if the transaction commits. */
  void broadcast(List<ClusterNotification> notifications);

  /** Stores a forwarded request and returns its number. */
  long addRequest(String sessionKey, SessionRequest request);

  /** Deletes and returns a session's forwarded requests, in ascending order of number. */
  SequencedMap<Long, SessionRequest> takeRequests(String sessionKey);

  /** Returns the session key of a message whose forwarded request has not been executed yet. */
  Optional<String> findSessionOfForwardedMessage(MessageKey message);

  /**
   * Adds a session to a lane's shared queue, which is FIFO for each sender and round-robin between
   * senders: a sender's first session follows at most one session of each other sender. A session
   * that is already queued for this lane and sender keeps its position; any other entry of the
   * session is {@linkplain #withdrawSession withdrawn}.
   *
   * @param pinned see {@link LaneEntry}
   */
  void enqueueSession(String sessionKey, String lane, String sender, boolean pinned);

  /** Removes the entry of a session that has received its permit. */
  void dequeueSession(String sessionKey);

  /**
   * Removes the entry of a session that has not received its permit. The sender keeps its turn:
   * each of its later entries advances by one round.
   */
  void withdrawSession(String sessionKey);

  /** Returns the first {@code limit} entries of a lane's shared queue, in the order to run. */
  List<LaneEntry> listLaneQueue(String lane, int limit);

  /** {@linkplain Tables Prefetches} {@link #listLaneQueue}. */
  default void prefetchLaneQueue(String lane, int limit) {}

  /** Returns the length of each non-empty shared queue, by lane. */
  Map<String, Integer> getLaneQueueLengths();

  /**
   * Returns the sessions with forwarded requests, and those with unfinished messages that are
   * neither locked nor in a shared queue.
   */
  List<String> findOrphanedSessions(int limit);

  /** Returns the connected nodes, oldest first. */
  List<Node> listNodes();

  /** Terminates the connections of nodes that stalled during a request, and returns their names. */
  List<String> disconnectStalledNodes();

  /** An exclusive lock across nodes. */
  record Lock(String name) {
    public static final String SESSION_PREFIX = "session/";

    public static Lock forSession(String key) {
      return new Lock(SESSION_PREFIX + key);
    }

    public static Lock forAccount(AccountId account) {
      return new Lock("account/" + account);
    }
  }

  /**
   * A session in a shared queue.
   *
   * @param pinned true if its node keeps its lock while it waits, so that only that node can run it
   */
  record LaneEntry(String sessionKey, boolean pinned) {}

  /** A gateway process. */
  record Node(String name, Instant connectedAt) {}
}
