package dev.laneway.pipeline.simulation;

import static java.util.Objects.requireNonNull;

import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The state through which simulated nodes coordinate: advisory locks, forwarded requests, shared
 * lane queues and notifications. Transactions do not overlap, so it serves the connection that
 * began the latest one.
 */
final class MemoryCluster {
  /** The virtual time between consecutive entries of one sender in a lane queue. */
  private static final long ROUND_LENGTH = 65_536;

  private record ForwardedRequest(String sessionKey, SessionRequest request) {}

  /** An entry. {@code followsRun} is true if its sender has had a turn since it began to wait. */
  private record LaneEntry(
      long id,
      String sessionKey,
      String lane,
      String sender,
      long minTime,
      long time,
      boolean pinned,
      boolean followsRun) {
    LaneEntry copyWith(long time, boolean pinned, boolean followsRun) {
      return new LaneEntry(id, sessionKey, lane, sender, minTime, time, pinned, followsRun);
    }
  }

  private final SimulationContext context;
  private final MemoryTables tables;
  private final Map<ClusterTable.Lock, SimulatedConnection> lockHolders = new HashMap<>();
  private final NavigableMap<Long, ForwardedRequest> requests = new TreeMap<>();
  private final Map<String, LaneEntry> laneEntries = new HashMap<>();
  private final List<SimulatedConnection> connections = new ArrayList<>();
  private final List<ClusterNotification> uncommittedNotifications = new ArrayList<>();
  private SimulatedConnection writer;
  private final Set<Long> numbersEnqueuedByRequest = new HashSet<>();
  private long lastId;

  MemoryCluster(SimulationContext context, MemoryTables tables) {
    this.context = context;
    this.tables = tables;
  }

  void addConnection(SimulatedConnection connection) {
    connections.add(connection);
  }

  void removeConnection(SimulatedConnection connection) {
    connections.remove(connection);
    releaseLocks(connection);
  }

  void releaseLocks(SimulatedConnection connection) {
    lockHolders.values().removeIf(connection::equals);
  }

  void onBegin(SimulatedConnection connection) {
    writer = connection;
    uncommittedNotifications.clear();
  }

  void onCommit() {
    if (!uncommittedNotifications.isEmpty()) {
      List<ClusterNotification> notifications = List.copyOf(uncommittedNotifications);
      connections.stream()
          .filter(connection -> !connection.equals(writer))
          .forEach(connection -> connection.deliverNotifications(notifications));
    }
  }

  boolean hasForwardedMessage(String id) {
    return requests.values().stream()
        .anyMatch(forwarded ->
            forwarded.request() instanceof SessionRequest.Deliver deliver
                && deliver.message().source().id().equals(id));
  }

  /** Returns true if the session is in a shared queue, and its sender has not had a turn yet. */
  boolean isWaitingForFirstRun(String sessionKey) {
    LaneEntry entry = laneEntries.get(sessionKey);
    return entry != null && !entry.followsRun();
  }

  /** Returns true if the session cannot use a permit of the node that has {@code connection}. */
  boolean isPinnedToOtherNode(String sessionKey, SimulatedConnection connection) {
    LaneEntry entry = laneEntries.get(sessionKey);
    return entry != null
        && entry.pinned()
        && !lockHolders
            .getOrDefault(ClusterTable.Lock.forSession(sessionKey), connection)
            .equals(connection);
  }

  /** Returns the rows and session locks that remain. */
  List<Object> listRetainedState() {
    List<Object> retained = new ArrayList<>(requests.values());
    retained.addAll(laneEntries.values());
    lockHolders.keySet().stream()
        .filter(lock -> lock.name().startsWith(ClusterTable.Lock.SESSION_PREFIX))
        .forEach(retained::add);
    return retained;
  }

  // The methods of ClusterTable, which MemoryStore resolves by name.

  boolean tryLock(ClusterTable.Lock lock) {
    return lockHolders.computeIfAbsent(lock, _ -> writer).equals(writer);
  }

  void unlock(ClusterTable.Lock lock) {
    lockHolders.remove(lock, writer);
  }

  void broadcast(List<ClusterNotification> notifications) {
    uncommittedNotifications.addAll(notifications);
  }

  /** Returns true if a node stored the message while another one owned its session. */
  boolean isEnqueuedByRequest(long messageNumber) {
    return numbersEnqueuedByRequest.contains(messageNumber);
  }

  long addRequest(String sessionKey, SessionRequest request) {
    if (request instanceof SessionRequest.EnqueueStored(long messageNumber)) {
      numbersEnqueuedByRequest.add(messageNumber);
    }
    tables.putWithUndo(requests, ++lastId, new ForwardedRequest(sessionKey, request));
    return lastId;
  }

  SequencedMap<Long, SessionRequest> takeRequests(String sessionKey) {
    SequencedMap<Long, SessionRequest> taken = new TreeMap<>();
    requests.forEach((number, forwarded) -> {
      if (forwarded.sessionKey().equals(sessionKey)) {
        taken.put(number, forwarded.request());
      }
    });
    taken.keySet().forEach(number -> tables.putWithUndo(requests, number, null));
    return taken;
  }

  Optional<String> findSessionOfForwardedMessage(MessageKey message) {
    return requests.values().stream()
        .filter(forwarded ->
            forwarded.request() instanceof SessionRequest.Deliver deliver
                && MessageKey.of(deliver.message().source()).equals(message))
        .map(ForwardedRequest::sessionKey)
        .findFirst();
  }

  void enqueueSession(String sessionKey, String lane, String sender, boolean pinned) {
    LaneEntry previous = laneEntries.get(sessionKey);
    if (previous != null && previous.lane().equals(lane) && previous.sender().equals(sender)) {
      storeEntry(previous.copyWith(previous.time(), pinned, previous.followsRun()));
      return;
    }
    withdrawSession(sessionKey);
    long id = ++lastId;
    List<LaneEntry> queue = streamLaneQueue(lane).toList();
    long minTime = queue.isEmpty() ? id * ROUND_LENGTH : queue.getFirst().time() + ROUND_LENGTH - 1;
    long senderTime = 0;
    for (LaneEntry entry : queue) {
      minTime = Math.max(minTime, entry.minTime());
      if (entry.sender().equals(sender)) {
        senderTime = entry.time() + ROUND_LENGTH;
      }
    }
    boolean followsRun =
        queue.stream()
            .anyMatch(
                entry -> entry.followsRun() && haveCommonSender(entry.sessionKey(), sessionKey));
    storeEntry(
        new LaneEntry(
            id,
            sessionKey,
            lane,
            sender,
            minTime,
            Math.max(minTime, senderTime),
            pinned,
            followsRun));
  }

  private void storeEntry(LaneEntry entry) {
    tables.putWithUndo(laneEntries, entry.sessionKey(), entry);
    context.trace("the shared queue stores", entry);
  }

  private boolean haveCommonSender(String firstKey, String secondKey) {
    return !Collections.disjoint(listSenders(firstKey), listSenders(secondKey));
  }

  /** Reads the stored messages, so that the result does not depend on the code under test. */
  private List<String> listSenders(String sessionKey) {
    return tables.messages.rows.values().stream()
        .filter(message -> message.sessionKey().equals(sessionKey))
        .map(message -> message.source().senderId())
        .toList();
  }

  void dequeueSession(String sessionKey) {
    LaneEntry removed = requireNonNull(laneEntries.get(sessionKey));
    context.trace("the shared queue releases", sessionKey);
    tables.putWithUndo(laneEntries, sessionKey, null);
    streamLaneQueue(removed.lane())
        .filter(entry -> !entry.followsRun() && haveCommonSender(entry.sessionKey(), sessionKey))
        .toList()
        .forEach(entry -> storeEntry(entry.copyWith(entry.time(), entry.pinned(), true)));
  }

  void withdrawSession(String sessionKey) {
    LaneEntry removed = laneEntries.get(sessionKey);
    if (removed == null) {
      return;
    }
    context.trace("the shared queue withdraws", sessionKey);
    tables.putWithUndo(laneEntries, sessionKey, null);
    streamLaneQueue(removed.lane())
        .filter(entry -> entry.sender().equals(removed.sender()) && entry.time() > removed.time())
        .toList()
        .forEach(entry ->
            storeEntry(
                entry.copyWith(entry.time() - ROUND_LENGTH, entry.pinned(), entry.followsRun())));
  }

  List<ClusterTable.LaneEntry> listLaneQueue(String lane, int limit) {
    return streamLaneQueue(lane)
        .limit(limit)
        .map(entry -> new ClusterTable.LaneEntry(entry.sessionKey(), entry.pinned()))
        .toList();
  }

  private Stream<LaneEntry> streamLaneQueue(String lane) {
    return laneEntries.values().stream()
        .filter(entry -> entry.lane().equals(lane))
        .sorted(Comparator.comparingLong(LaneEntry::time).thenComparingLong(LaneEntry::id));
  }

  Map<String, Integer> getLaneQueueLengths() {
    Map<String, Integer> lengths = new TreeMap<>();
    laneEntries.values().forEach(entry -> lengths.merge(entry.lane(), 1, Integer::sum));
    return lengths;
  }

  List<String> findOrphanedSessions(int limit) {
    return Stream.concat(
            requests.values().stream().map(ForwardedRequest::sessionKey).distinct(),
            tables.messages.listSessionsWithUnfinished().stream()
                .filter(key ->
                    !laneEntries.containsKey(key)
                        && !lockHolders.containsKey(ClusterTable.Lock.forSession(key))))
        .limit(limit)
        .toList();
  }

  List<String> disconnectStalledNodes() {
    return List.of();
  }
}
