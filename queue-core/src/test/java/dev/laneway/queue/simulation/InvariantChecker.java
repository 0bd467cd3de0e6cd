package dev.laneway.queue.simulation;

import dev.laneway.queue.Authority;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Cause;
import dev.laneway.queue.Diagnosis;
import dev.laneway.queue.Effect;
import dev.laneway.queue.Message;
import dev.laneway.queue.Mode;
import dev.laneway.queue.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A reference model of all messages and runs, built only from the dispatcher's public output. It
 * throws on the first invariant violation.
 */
final class InvariantChecker {
  private enum Phase {
    WAITING,
    TAKEN,
    IN_RUN,
    ENDED
  }

  private static final class TrackedMessage {
    final String session;
    final Message<Integer> message;
    Phase phase = Phase.WAITING;
    boolean folded;

    TrackedMessage(String session, Message<Integer> message) {
      this.session = session;
      this.message = message;
    }
  }

  private final Map<String, Integer> laneCaps;
  private final Map<Integer, TrackedMessage> messagesByPayload = new TreeMap<>();

  /** The latest run of each session, until it finishes or is released. */
  private final Map<String, Effect.Start<Integer>> runs = new TreeMap<>();

  private final Set<Run<Integer>> abortedRuns = new HashSet<>();
  private final Set<Run<Integer>> runsWithoutPermits = new HashSet<>();

  InvariantChecker(Map<String, Integer> laneCaps) {
    this.laneCaps = laneCaps;
  }

  static void checkInvariant(boolean condition, String invariant) {
    if (!condition) {
      throw new AssertionError(invariant);
    }
  }

  void onSubmit(String session, Message<Integer> message) {
    messagesByPayload.put(message.payload(), new TrackedMessage(session, message));
  }

  void onEffect(Effect<Integer> effect, Authority actor) {
    switch (effect) {
      case Effect.Start<Integer> start -> onStart(start);
      case Effect.Abort<Integer> abort -> {
        checkInvariant(abortedRuns.add(abort.run()), "a run is aborted once");
        resetTakenSteers(abort.run().session());
      }
      case Effect.Removed<Integer> removed -> {
        boolean userInitiated =
            removed.cause() == Cause.STOPPED || removed.cause() == Cause.INTERRUPTED;
        checkInvariant(
            !userInitiated || actor.covers(removed.message().sender()),
            "senders cancel only authorized messages");
        markEnded(removed.message());
      }
      case Effect.Requeued<Integer> requeued ->
          changePhase(requeued.message(), Phase.IN_RUN, Phase.WAITING);
      case Effect.Folded<Integer> folded -> {
        changePhase(folded.message(), Phase.WAITING, Phase.WAITING);
        getTracked(folded.message()).folded = true;
      }
      case Effect.Rejoined<Integer> rejoined -> {
        checkInvariant(!abortedRuns.contains(rejoined.run()), "an aborted run gets no permit");
        runsWithoutPermits.remove(rejoined.run());
        checkCaps();
      }
      case Effect.Idle<Integer> idle ->
          checkInvariant(
              findUnfinished(idle.session()).isEmpty(), "an idle session has no messages");
      case Effect.Diagnosed<Integer>(Diagnosis diagnosis) -> {
        if (diagnosis.recovery() == Diagnosis.Recovery.RELEASED) {
          checkInvariant(
              abortedRuns.contains(runs.remove(diagnosis.session()).run()),
              "release follows abort");
        }
      }
      case Effect.SteersPending<Integer> _ -> {}
    }
  }

  private void onStart(Effect.Start<Integer> start) {
    checkInvariant(runs.put(start.run().session(), start) == null, "one run per session");
    // In a requeued turn, a summarized message may follow an unsummarized one.
    checkInvariant(
        Stream.of(start.turn().folded(), start.turn().messages())
            .anyMatch(
                part -> !part.isEmpty() && part.getFirst().run().lanes().equals(start.lanes())),
        "a run is in its leading message's lanes");
    checkCaps();
    checkDispatch(start.run(), start.turn(), Phase.IN_RUN, _ -> true);
  }

  private void checkCaps() {
    Map<String, Integer> permitCounts = new HashMap<>();
    for (Effect.Start<Integer> start : runs.values()) {
      if (!runsWithoutPermits.contains(start.run())) {
        start.lanes().forEach(lane -> permitCounts.merge(lane, 1, Integer::sum));
      }
    }
    permitCounts.forEach((lane, count) ->
        checkInvariant(count <= laneCaps.getOrDefault(lane, 1), "no lane over its cap"));
  }

  private static Message<Integer> getFirstMessage(Effect.Start<Integer> start) {
    return start.turn().all().getFirst();
  }

  void onSteersTaken(Run<Integer> run, Batch<Integer> steers) {
    if (!steers.isEmpty()) {
      checkInvariant(isLive(run), "only a live run is steered");
      steers
          .all()
          .forEach(
              steer -> checkInvariant(getMode(steer) == Mode.STEER, "only steers are steered"));
      checkDispatch(run, steers, Phase.TAKEN, waiting -> getMode(waiting) == Mode.STEER);
    }
  }

  /**
   * Checks a {@code batch} that reaches the model. No message may overtake an older one that
   * matches {@code isPeer}.
   */
  private void checkDispatch(
      Run<Integer> run, Batch<Integer> batch, Phase phase, Predicate<Message<Integer>> isPeer) {
    Object audience = getFirstMessage(runs.get(run.session())).audience();
    for (Message<Integer> message : batch.all()) {
      checkInvariant(
          getTracked(message).session.equals(run.session()), "a message stays in its session");
      checkInvariant(message.audience().equals(audience), "a run has one audience");
      checkInvariant(
          getTracked(message).folded == batch.folded().contains(message),
          "a summarized message stays summarized");
      changePhase(message, Phase.WAITING, phase);
    }
    for (TrackedMessage remaining : findUnfinished(run.session())) {
      if (remaining.phase == Phase.WAITING
          && remaining.message.audience().equals(audience)
          && isPeer.test(remaining.message)) {
        batch
            .all()
            .forEach(message ->
                checkInvariant(mayOvertake(message, remaining.message), "order is kept"));
      }
    }
  }

  /**
   * Interrupts may overtake any message, and steering messages may overtake those in other modes.
   */
  private static boolean mayOvertake(Message<Integer> dispatched, Message<Integer> pending) {
    return dispatched.payload() < pending.payload()
        || getMode(dispatched) == Mode.INTERRUPT
        || (getMode(dispatched) == Mode.STEER && getMode(pending) != Mode.STEER);
  }

  private static Mode getMode(Message<Integer> message) {
    return message.settings().mode();
  }

  void onSteersResolved(Run<Integer> run, Batch<Integer> steers, boolean consumed) {
    if (isLive(run)) {
      steers
          .all()
          .forEach(message ->
              changePhase(message, Phase.TAKEN, consumed ? Phase.IN_RUN : Phase.WAITING));
    }
  }

  void onAnswer(Batch<Integer> batch) {
    batch.all().forEach(message -> changePhase(message, Phase.IN_RUN, Phase.ENDED));
  }

  /**
   * Records that {@code run} is about to finish, and returns the messages that {@code finish} must
   * return.
   */
  Set<Message<Integer>> beforeFinish(Run<Integer> run) {
    Set<Message<Integer>> unanswered = new HashSet<>();
    if (holdsSession(run)) {
      runs.remove(run.session());
      resetTakenSteers(run.session());
      for (TrackedMessage tracked : findUnfinished(run.session())) {
        if (tracked.phase == Phase.IN_RUN) {
          unanswered.add(tracked.message);
          markEnded(tracked.message);
        }
      }
    }
    return unanswered;
  }

  void setPermitsReleased(Run<Integer> run, boolean released) {
    var _ = released ? runsWithoutPermits.add(run) : runsWithoutPermits.remove(run);
  }

  boolean hasReleasedPermits(Run<Integer> run) {
    return runsWithoutPermits.contains(run);
  }

  /** Models an eviction or crash, and returns the messages that a store would restore. */
  List<Message<Integer>> discardMessages(String session) {
    List<TrackedMessage> discarded = findUnfinished(session);
    discarded.forEach(tracked -> tracked.phase = Phase.ENDED);
    return discarded.stream().map(tracked -> tracked.message).toList();
  }

  void onRestore(List<Message<Integer>> messages) {
    messages.forEach(message -> changePhase(message, Phase.ENDED, Phase.WAITING));
  }

  void onCrash() {
    runs.clear();
  }

  boolean isSummarized(Message<Integer> message) {
    return getTracked(message).folded;
  }

  long countCappedMessages(String session) {
    return findUnfinished(session).stream()
        .filter(tracked -> tracked.phase != Phase.IN_RUN && !tracked.folded)
        .count();
  }

  void checkStopped(String session, Authority authority) {
    for (TrackedMessage remaining : findUnfinished(session)) {
      checkInvariant(
          remaining.phase != Phase.WAITING || !authority.covers(remaining.message.sender()),
          "a stop leaves none of its sender's messages waiting");
    }
  }

  void checkAllEnded() {
    messagesByPayload
        .values()
        .forEach(tracked ->
            checkInvariant(tracked.phase == Phase.ENDED, "every message reaches an outcome"));
  }

  private boolean holdsSession(Run<Integer> run) {
    Effect.Start<Integer> current = runs.get(run.session());
    return current != null && current.run() == run;
  }

  private boolean isLive(Run<Integer> run) {
    return holdsSession(run) && !abortedRuns.contains(run);
  }

  private void markEnded(Message<Integer> message) {
    checkInvariant(getTracked(message).phase != Phase.ENDED, "one outcome per message");
    getTracked(message).phase = Phase.ENDED;
  }

  private void resetTakenSteers(String session) {
    for (TrackedMessage tracked : findUnfinished(session)) {
      if (tracked.phase == Phase.TAKEN) {
        tracked.phase = Phase.WAITING;
      }
    }
  }

  private void changePhase(Message<Integer> message, Phase from, Phase to) {
    TrackedMessage tracked = getTracked(message);
    if (tracked.phase != from) {
      throw new AssertionError(message.id() + " went to " + to + " from " + tracked.phase);
    }
    tracked.phase = to;
  }

  private TrackedMessage getTracked(Message<Integer> message) {
    return messagesByPayload.get(message.payload());
  }

  private List<TrackedMessage> findUnfinished(String session) {
    List<TrackedMessage> result = new ArrayList<>();
    for (TrackedMessage tracked : messagesByPayload.values()) {
      if (tracked.phase != Phase.ENDED && tracked.session.equals(session)) {
        result.add(tracked);
      }
    }
    return result;
  }
}
