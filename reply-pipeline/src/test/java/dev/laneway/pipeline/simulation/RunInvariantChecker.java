package dev.laneway.pipeline.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks session exclusivity, lane caps and at-most-once tool execution. */
final class RunInvariantChecker {
  private final SimulationContext context;
  private final Map<String, Integer> laneCaps;
  private final List<SimulatedRun> workers = new ArrayList<>();
  private final Set<String> executedCallIds = new HashSet<>();
  private final Map<String, SimulatedRun> latestRunBySession = new HashMap<>();
  private int lastSequenceNumber;

  RunInvariantChecker(SimulationContext context, Scenario scenario) {
    this.context = context;
    this.laneCaps = scenario.settings().queue().laneCaps();
  }

  /** Returns a number that is unique within the simulation. */
  int nextSequenceNumber() {
    return ++lastSequenceNumber;
  }

  void onRunStarted(SimulatedRun worker) {
    workers.removeIf(other -> !other.holdsSession());
    for (SimulatedRun other : workers) {
      context.checkInvariant(
          !other.getSessionKey().equals(worker.getSessionKey()),
          "one run per session",
          worker,
          other);
    }
    workers.add(worker);
    latestRunBySession.put(worker.getSessionKey(), worker);
    for (String lane : worker.getHeldLanes()) {
      List<SimulatedRun> permitHolders =
          workers.stream()
              .filter(other ->
                  other.gateway.equals(worker.gateway) && other.getHeldLanes().contains(lane))
              .toList();
      context.checkInvariant(
          permitHolders.size() <= laneCaps.getOrDefault(lane, 1),
          lane.equals(SimulatedRun.RECOVERY_LANE)
              ? FailureInvariantChecker.SUSPECTS_RUN_ALONE
              : "no lane over its cap",
          lane,
          permitHolders);
    }
  }

  void onToolExecuted(String callId) {
    context.trace("tool", callId, "runs");
    context.checkInvariant(executedCallIds.add(callId), "no tool call executes twice", callId);
  }

  Optional<SimulatedRun> findLatestRun(String session) {
    return Optional.ofNullable(latestRunBySession.get(session));
  }

  /**
   * A rolled-back answer has released its run's permit, before the loop's replay reports the
   * failure to the run.
   */
  void onRollback() {
    workers.removeIf(SimulatedRun::isAnswering);
  }

  void onLocksLost(SimulatedGateway gateway) {
    workers.removeIf(worker -> worker.gateway.equals(gateway));
  }
}
