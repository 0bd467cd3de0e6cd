package dev.laneway.pipeline.simulation;

import static java.util.Objects.requireNonNullElseGet;

import dev.laneway.plugin.session.Phase;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.StoredMessage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Checks that a sender's only unfinished message waits for at most one run of each other sender who
 * was already waiting. A crash rebuilds the lane, so it restarts the count. A storage fault does
 * too, once its sessions are reloaded.
 */
final class FairnessInvariantChecker {
  /** Covers the abort grace period, a delayed reload and another node's next poll. */
  private static final long RELOAD_DURATION_MILLIS = 2000;

  private final SimulationContext context;
  private final MemoryTables tables;
  private final MemoryCluster cluster;

  private long reloadEndMillis;

  /** For each waiting message, by number, the senders who may still start one run before it. */
  private final Map<Long, Set<String>> earlierSenders = new HashMap<>();

  FairnessInvariantChecker(SimulationContext context, MemoryTables tables, MemoryCluster cluster) {
    this.context = context;
    this.tables = tables;
    this.cluster = cluster;
  }

  /** Updates the set of waiting messages after a transaction of {@code gateway}. */
  void updateWaits(SimulatedGateway gateway) {

    if (context.now() < reloadEndMillis) {
      return;
    }
    List<StoredMessage> unfinished =
        tables.messages.rows.values().stream()
            .filter(message -> message.state().outcome() == null)
            .toList();
    Predicate<String> isWaiting =
        gateway.connection == null
            ? gateway.getMainLane().waiting()::contains
            : cluster::isWaitingForFirstRun;
    Map<Long, Set<String>> previous = new HashMap<>(earlierSenders);
    earlierSenders.clear();
    for (StoredMessage message : unfinished) {
      if (message.state().phase() == Phase.QUEUED
          && message.state().startedAt() == null
          && message.options().lanes().equals(ExecutionOptions.MAIN_LANES)
          && isWaiting.test(message.sessionKey())
          && isOnlyUnfinished(message)) {
        earlierSenders.put(
            message.number(),
            requireNonNullElseGet(
                previous.get(message.number()), () -> collectSenders(unfinished)));
      }
    }
  }

  private static Set<String> collectSenders(List<StoredMessage> messages) {
    return messages.stream()
        .map(message -> message.source().senderId())
        .collect(Collectors.toCollection(HashSet::new));
  }

  private boolean isOnlyUnfinished(StoredMessage message) {
    return tables.messages.rows.values().stream()
        .noneMatch(other ->
            other.number() != message.number()
                && other.state().outcome() == null
                && (other.sessionKey().equals(message.sessionKey())
                    || other.source().senderId().equals(message.source().senderId())));
  }

  void onRunStarted(SimulatedRun run) {
    String sender = run.getRunContext().message().source().senderId();
    // In a shared session, the sender who waited for the permit need not be the one who leads the
    // run.
    if (earlierSenders.isEmpty()
        || !run.getRunContext().message().options().lanes().containsAll(ExecutionOptions.MAIN_LANES)
        || tables.messages.rows.values().stream()
            .anyMatch(other ->
                other.sessionKey().equals(run.getSessionKey())
                    && !other.source().senderId().equals(sender))) {
      return;
    }
    earlierSenders.forEach((number, senders) -> {
      StoredMessage waiting = tables.messages.rows.get(number);
      if (waiting.state().phase() == Phase.QUEUED
          && isOnlyUnfinished(waiting)
          && (run.gateway.connection == null
              || !cluster.isPinnedToOtherNode(waiting.sessionKey(), run.gateway.connection))) {
        context.trace(waiting.source().id(), "waits for a run of", sender);
        context.checkInvariant(
            senders.remove(sender),
            "a first run waits for at most one run of each other sender",
            waiting,
            run);
      }
    });
  }

  void resetWaits() {
    earlierSenders.clear();
  }

  void onStorageFault() {
    reloadEndMillis = context.now() + RELOAD_DURATION_MILLIS;
    resetWaits();
  }
}
