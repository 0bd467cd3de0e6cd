package dev.laneway.queue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The global lanes, each a named counting semaphore that is round-robin between fairness keys. An
 * unconfigured lane has one permit and exists only while it is in use.
 */
final class LaneScheduler {
  private static final int DEFAULT_CAP = 1;

  /** A session's request for one permit in each of several lanes, acquired in list order. */
  static final class PermitRequest {
    private final String session;
    private final List<String> laneNames;
    private final Object fairnessKey;
    private final boolean resuming;
    private final Runnable onGranted;
    private int acquiredCount;

    /**
     * Creates a request.
     *
     * @param resuming true for a started run that released its permits; it has priority over new
     *     runs, and is granted even after {@link LaneScheduler#close}
     * @param onGranted called once, when all permits are acquired
     */
    PermitRequest(
        String session,
        List<String> laneNames,
        Object fairnessKey,
        boolean resuming,
        Runnable onGranted) {
      this.session = session;
      this.laneNames = laneNames;
      this.fairnessKey = fairnessKey;
      this.resuming = resuming;
      this.onGranted = onGranted;
    }

    /** Returns the lane in which this request waits; empty once it has all its permits. */
    Optional<String> findAwaitedLane() {
      return acquiredCount < laneNames.size()
          ? Optional.of(laneNames.get(acquiredCount))
          : Optional.empty();
    }
  }

  private static final class Lane {
    final String name;
    final SequencedSet<PermitRequest> resumingWaiters = new LinkedHashSet<>();
    final RoundRobinQueue<PermitRequest> waiters = new RoundRobinQueue<>();
    final NavigableSet<String> holders = new TreeSet<>();

    Lane(String name) {
      this.name = name;
    }

    int getWaiterCount() {
      return resumingWaiters.size() + waiters.size();
    }

    List<String> listWaitingSessions() {
      return getWaiterCount() == 0
          ? List.of()
          : Stream.concat(resumingWaiters.stream(), waiters.toList().stream())
              .map(request -> request.session)
              .toList();
    }
  }

  private final Map<String, Lane> lanesByName = new TreeMap<>();
  private Map<String, Integer> capsByName = Map.of();

  private final DispatcherHooks<?> hooks;
  private boolean closed;

  LaneScheduler(Map<String, Integer> capsByName, DispatcherHooks<?> hooks) {
    this.hooks = hooks;
    setCaps(capsByName);
  }

  /** Acquires or queues for the next permit of {@code request}, which may be granted inline. */
  void acquirePermits(PermitRequest request) {
    if (request.acquiredCount < request.laneNames.size()) {
      Lane lane = getOrCreateLane(request.laneNames.get(request.acquiredCount));
      if (request.resuming) {
        lane.resumingWaiters.add(request);
      } else {
        lane.waiters.add(request.fairnessKey, request);
      }
      int acquiredCount = request.acquiredCount;
      grantPermits(lane);
      if (request.acquiredCount == acquiredCount) {
        offerPermit(request);
      }
    } else if (!closed || request.resuming) {
      request.onGranted.run();
    }
  }

  /** Grants a free permit to a waiting {@code request}, at any position, if the hooks admit it. */
  void offerPermit(PermitRequest request) {
    Lane lane = request.findAwaitedLane().map(lanesByName::get).orElse(null);
    if (lane != null && !request.resuming && hasFreePermit(lane) && tryAdmit(request, lane)) {
      lane.waiters.remove(request.fairnessKey, request);
      grantPermit(lane, request);
    }
  }

  /** Cancels {@code request} and releases its permits. It is idempotent. */
  void releasePermits(PermitRequest request) {
    if (request.acquiredCount < request.laneNames.size()) {
      Lane lane = getOrCreateLane(request.laneNames.get(request.acquiredCount));
      lane.resumingWaiters.remove(request);
      lane.waiters.remove(request.fairnessKey, request);
      grantPermits(lane);
    }
    while (request.acquiredCount > 0) {
      Lane lane = getOrCreateLane(request.laneNames.get(--request.acquiredCount));
      lane.holders.remove(request.session);
      grantPermits(lane);
    }
  }

  void setCaps(Map<String, Integer> capsByName) {
    this.capsByName = capsByName;
    capsByName.keySet().forEach(this::getOrCreateLane);
    List.copyOf(lanesByName.values()).forEach(this::grantPermits);
  }

  /** Stops granting permits, except to resuming requests. */
  void close() {
    closed = true;
  }

  int getWaiterCount(String laneName) {
    Lane lane = lanesByName.get(laneName);
    return lane == null ? 0 : lane.getWaiterCount();
  }

  int getFreePermitCount(String laneName) {
    Lane lane = lanesByName.get(laneName);
    return lane == null ? DEFAULT_CAP : Math.max(0, getCap(lane) - lane.holders.size());
  }

  List<LaneStatus> getStatus() {
    List<LaneStatus> statuses = new ArrayList<>(lanesByName.size());
    for (Lane lane : lanesByName.values()) {
      statuses.add(
          new LaneStatus(
              lane.name, getCap(lane), List.copyOf(lane.holders), lane.listWaitingSessions()));
    }
    return Collections.unmodifiableList(statuses);
  }

  private void grantPermits(Lane lane) {
    while (hasFreePermit(lane)) {
      if (!lane.resumingWaiters.isEmpty()) {
        grantPermit(lane, lane.resumingWaiters.removeFirst());
      } else if (lane.waiters.size() > 0 && tryAdmit(lane.waiters.getFirst(), lane)) {
        grantPermit(lane, lane.waiters.removeFirst());
      } else {
        break;
      }
    }
    if (lane.getWaiterCount() == 0
        && lane.holders.isEmpty()
        && !capsByName.containsKey(lane.name)) {
      lanesByName.remove(lane.name, lane);
    }
  }

  private boolean hasFreePermit(Lane lane) {
    return lane.holders.size() < getCap(lane);
  }

  private boolean tryAdmit(PermitRequest request, Lane lane) {
    return !closed && hooks.tryAdmit(request.session, lane.name);
  }

  private void grantPermit(Lane lane, PermitRequest request) {
    lane.holders.add(request.session);
    request.acquiredCount++;
    acquirePermits(request);
  }

  private int getCap(Lane lane) {
    return capsByName.getOrDefault(lane.name, DEFAULT_CAP);
  }

  private Lane getOrCreateLane(String name) {
    return lanesByName.computeIfAbsent(name, Lane::new);
  }
}
