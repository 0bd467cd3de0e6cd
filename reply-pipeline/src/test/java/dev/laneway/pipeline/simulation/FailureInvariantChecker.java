package dev.laneway.pipeline.simulation;

import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.ProcessingState;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that each failed message has a cause of its own, or has exhausted its attempts or its
 * retry window.
 */
final class FailureInvariantChecker {
  static final String OWN_CAUSE = "a message fails only for a cause of its own";
  static final String SUSPECTS_RUN_ALONE = "the suspects of a crash loop run one at a time";
  static final int MAX_ATTEMPTS = 3;

  /** The maximum probe backoff, plus the duration of a probe that hangs and the polling delays. */
  private static final long MAX_RECOVERY_MILLIS = 15_000 + 6000 + 4000;

  /** The time without storage faults in which a node reports the runs that it has lost. */
  private static final long REPORT_DURATION_MILLIS = 1000;

  private final SimulationContext context;
  private final Scenario scenario;
  private final MemoryTables tables;
  private final RunInvariantChecker runs;

  /**
   * The gateway of each message that is in a run and has made no progress there, by message number.
   */
  private final Map<Long, SimulatedGateway> attempts = new HashMap<>();

  /**
   * The messages of the runs that each gateway has lost with its connection and not yet reported.
   */
  private final Map<SimulatedGateway, List<Long>> unreportedLosses = new HashMap<>();

  private long reportEndMillis;
  private final Map<Long, Integer> crashCounts = new HashMap<>();
  private final Map<Long, Long> firstRunMillis = new HashMap<>();

  FailureInvariantChecker(
      SimulationContext context, Scenario scenario, MemoryTables tables, RunInvariantChecker runs) {
    this.context = context;
    this.scenario = scenario;
    this.tables = tables;
    this.runs = runs;
  }

  void onCommit(List<MemoryTables.Write> writes, SimulatedGateway gateway) {
    if (context.now() >= reportEndMillis) {
      unreportedLosses.remove(gateway);
    }
    for (MemoryTables.Write write : writes) {
      if (write instanceof MemoryTables.Write.Message(var before, var after) && before != null) {
        onMessageUpdated(before.state(), after, gateway);
      } else if (write instanceof MemoryTables.Write.Appended(var session, var item)
          && item.entry() instanceof Entry.ToolResult result
          && result.equals(SimulatedRun.createResult(result.callId(), result.tool()))) {
        for (StoredMessage message : listAttempted(session)) {
          attempts.remove(message.number());
          crashCounts.remove(message.number());
        }
      }
    }
  }

  private void onMessageUpdated(
      ProcessingState before, StoredMessage message, SimulatedGateway gateway) {
    ProcessingState state = message.state();
    if (state.attemptCount() > before.attemptCount()) {
      attempts.put(message.number(), gateway);
      firstRunMillis.putIfAbsent(message.number(), context.now());
      checkSuspectsRunAlone(message.sessionKey());
    } else if (!state.isInRun()) {
      attempts.remove(message.number());
    }
    OutcomeRecord outcome = state.outcome();
    if (outcome != null && outcome.outcome() == Outcome.FAILED) {
      context.checkInvariant(isFailureJustified(message, outcome), OWN_CAUSE, message);
    }
  }

  private List<StoredMessage> listAttempted(String session) {
    return attempts.keySet().stream()
        .map(tables.messages.rows::get)
        .filter(message -> message.sessionKey().equals(session))
        .toList();
  }

  /** Summarized messages are exempt, because they form one prompt. */
  private void checkSuspectsRunAlone(String session) {
    if (crashCounts.isEmpty()) {
      return;
    }
    List<StoredMessage> running =
        listAttempted(session).stream()
            .filter(message -> message.state().isInRun() && message.state().phase() != Phase.FOLDED)
            .toList();
    context.checkInvariant(
        running.stream().allMatch(message -> message.state().attemptCount() < MAX_ATTEMPTS)
            || running.stream().map(StoredMessage::getGroupNumber).distinct().count() == 1,
        SUSPECTS_RUN_ALONE,
        running);
  }

  private boolean isFailureJustified(StoredMessage message, OutcomeRecord outcome) {
    if (outcome.reason().contains("the gateway crashed")) {
      return crashCounts.getOrDefault(message.number(), 0) >= MAX_ATTEMPTS;
    }
    SimulatedRun run = runs.findLatestRun(message.sessionKey()).orElse(null);
    if (run == null || !firstRunMillis.containsKey(message.number())) {
      return false;
    }
    boolean isRejectedByProvider =
        run.hasPoison(Poison.PROVIDER_ERROR) || run.hasPoison(Poison.INTERRUPTED_OUTPUT);
    if (outcome.detail().contains("retryWindow")) {
      // A suspension is stored as at least 1 ms.
      return context.now() + 1 - firstRunMillis.get(message.number())
              >= Scenario.RETRY_WINDOW.toMillis()
          && (isRejectedByProvider
              || context.now() < scenario.outage().endMillis() + MAX_RECOVERY_MILLIS);
    }
    if (outcome.reason().contains("time limit")) {
      Duration timeout = scenario.getAgent().timeout();
      return timeout != null && context.now() - run.startMillis >= timeout.toMillis();
    }
    return isRejectedByProvider || run.hasInjectedFault();
  }

  /** Counts a crash against the gateway's runs, including those whose loss it has not reported. */
  void onCrash(SimulatedGateway gateway) {
    onConnectionLost(gateway);
    unreportedLosses.remove(gateway).forEach(number -> crashCounts.merge(number, 1, Integer::sum));
  }

  void onConnectionLost(SimulatedGateway gateway) {
    List<Long> numbers = unreportedLosses.computeIfAbsent(gateway, _ -> new ArrayList<>());
    attempts.forEach((number, owner) -> {
      if (owner.equals(gateway)) {
        numbers.add(number);
      }
    });
    attempts.values().removeIf(gateway::equals);
  }

  void onStorageFault() {
    reportEndMillis = context.now() + REPORT_DURATION_MILLIS;
  }
}
