package dev.laneway.runtime.admin;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.plugin.session.Phase;
import dev.laneway.queue.LaneStatus;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The running and waiting messages at one instant. It is built on the writer thread, so every list
 * is bounded.
 */
record QueueSnapshot(List<QueueSnapshot.Lane> lanes, QueueSnapshot.Queued queued) {
  private static final int MAX_LISTED_ITEMS = 50;
  private static final int MAX_SCANNED_SESSIONS = 2000;

  record Item(
      long number,
      String sessionKey,
      String runId,
      String channel,
      String senderId,
      String senderName,
      String excerpt,
      Phase phase,
      Instant since) {}

  record Lane(
      String name,
      int cap,
      int running,
      int waiting,
      List<Item> runningWork,
      List<Item> waitingWork) {}

  /** The messages that are queued in their sessions and not yet waiting for a lane permit. */
  record Queued(int count, List<Item> work) {}

  /** The sessions of all nodes that wait for a lane permit. They exist only in the store. */
  record SharedLaneQueue(int length, List<Item> firstItems) {
    static final SharedLaneQueue EMPTY = new SharedLaneQueue(0, List.of());
  }

  static Map<String, SharedLaneQueue> readSharedQueues(Tables tables) {
    Map<String, SharedLaneQueue> queuesByLane = new HashMap<>();
    tables
        .cluster()
        .getLaneQueueLengths()
        .forEach((lane, length) ->
            queuesByLane.put(
                lane,
                new SharedLaneQueue(
                    length,
                    tables.cluster().listLaneQueue(lane, MAX_LISTED_ITEMS).stream()
                        .flatMap(entry ->
                            tables.messages().listUnfinished(entry.sessionKey()).stream().limit(1))
                        .map(QueueSnapshot::toItem)
                        .toList())));
    return queuesByLane;
  }

  static QueueSnapshot of(QueueInspector queues, Map<String, SharedLaneQueue> shared) {

    List<LaneStatus> lanes = queues.listLanes();
    Set<String> awaitingPermit =
        lanes.stream()
            .flatMap(lane -> lane.waiting().stream().limit(MAX_SCANNED_SESSIONS))
            .collect(Collectors.toSet());
    List<StoredMessage> queued =
        queues
            .streamLoadedSessions()
            .limit(MAX_SCANNED_SESSIONS)
            .flatMap(session ->
                session.listUnfinished().stream()
                    .filter(StoredMessage::isWaiting)
                    .skip(awaitingPermit.contains(session.key()) ? 1 : 0))
            .sorted(Comparator.comparingLong(StoredMessage::number))
            .toList();
    return new QueueSnapshot(
        lanes.stream()
            .map(lane ->
                toLane(queues, lane, shared.getOrDefault(lane.name(), SharedLaneQueue.EMPTY)))
            .toList(),
        new Queued(
            queued.size(),
            queued.stream().limit(MAX_LISTED_ITEMS).map(QueueSnapshot::toItem).toList()));
  }

  private static Lane toLane(QueueInspector queues, LaneStatus lane, SharedLaneQueue shared) {
    return new Lane(
        lane.name(),
        lane.cap(),
        lane.running().size(),
        lane.waiting().size() + shared.length(),
        listFirstItems(queues, lane.running()),
        Stream.concat(shared.firstItems().stream(), listFirstItems(queues, lane.waiting()).stream())
            .limit(MAX_LISTED_ITEMS)
            .toList());
  }

  /** Returns each session's running message group, or its oldest one if none is running. */
  private static List<Item> listFirstItems(QueueInspector queues, List<String> keys) {
    return keys.stream()
        .limit(MAX_LISTED_ITEMS)
        .flatMap(key -> queues.findLoadedSession(key).stream())
        .flatMap(session ->
            session.listUnfinished().stream()
                .min(Comparator.comparing(StoredMessage::isWaiting))
                .stream())
        .map(QueueSnapshot::toItem)
        .toList();
  }

  private static Item toItem(StoredMessage message) {
    MessageSource source = message.source();
    return new Item(
        message.number(),
        message.sessionKey(),
        source.id(),
        source.account().channel(),
        source.senderId(),
        source.senderName(),
        AdminViews.toExcerpt(message.getDisplayText()),
        message.state().phase(),
        requireNonNullElse(message.state().startedAt(), message.receivedAt()));
  }
}
