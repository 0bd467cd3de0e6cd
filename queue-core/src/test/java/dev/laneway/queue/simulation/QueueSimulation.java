package dev.laneway.queue.simulation;

import static dev.laneway.queue.simulation.InvariantChecker.checkInvariant;

import dev.laneway.queue.Authority;
import dev.laneway.queue.Batch;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.DropPolicy;
import dev.laneway.queue.Effect;
import dev.laneway.queue.LaneStatus;
import dev.laneway.queue.ManualTimers;
import dev.laneway.queue.Message;
import dev.laneway.queue.Mode;
import dev.laneway.queue.QueueOptions;
import dev.laneway.queue.QueueSettings;
import dev.laneway.queue.Run;
import dev.laneway.queue.RunSpec;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * One seeded simulation of the dispatcher, with several senders, hung and dead workers, evictions
 * and crashes.
 */
final class QueueSimulation {
  private static final int ACTION_COUNT = 200;
  private static final Authority NO_ACTOR = new Authority("", false);
  private static final List<String> SESSIONS = List.of("s0", "s1", "s2", "s3");
  private static final List<Authority> SENDERS =
      List.of(new Authority("ann", false), new Authority("bob", false), new Authority("eve", true));
  private static final List<List<String>> LANES =
      List.of(List.of("main"), List.of("main"), List.of("cron", "main"), List.of("odd"), List.of());

  private static final class SimulatedAgent {
    final Run<Integer> run;
    final Deque<Batch<Integer>> takenSteers = new ArrayDeque<>();
    boolean paused;

    SimulatedAgent(Run<Integer> run) {
      this.run = run;
    }
  }

  private final long seed;
  private final SplittableRandom random;
  private final UnaryOperator<Consumer<Effect<Integer>>> effectMutator;
  private final QueueOptions options;
  private final InvariantChecker checker;
  private final List<String> sessions;
  private final List<Mode> modes = new ArrayList<>();
  private final List<SimulatedAgent> agents = new ArrayList<>();
  private final List<String> trace = new ArrayList<>();
  private ManualTimers timers;
  private Dispatcher<Integer> dispatcher;
  private Authority actor = NO_ACTOR;
  private int sentCount;

  /**
   * Creates a simulation.
   *
   * @param effectMutator wraps the checker's effect listener, to test that the checks can fail
   */
  QueueSimulation(long seed, UnaryOperator<Consumer<Effect<Integer>>> effectMutator) {
    this.seed = seed;
    this.random = new SplittableRandom(seed);
    this.effectMutator = effectMutator;
    this.options =
        new QueueOptions(
            Map.of("main", random.nextInt(1, 4), "cron", random.nextInt(1, 3)),
            Duration.ofSeconds(random.nextInt(3)),
            new QueueOptions.Thresholds(Duration.ofSeconds(4), Duration.ofSeconds(12)));
    this.checker = new InvariantChecker(options.laneCaps());
    this.sessions = SESSIONS.subList(0, random.nextInt(1, 5));
    // At most three modes per seed, so that long sequences of one mode occur.
    for (int i = 0; i < 3; i++) {
      modes.add(
          pickRandom(List.of(Mode.STEER, Mode.STEER, Mode.FOLLOWUP, Mode.COLLECT, Mode.INTERRUPT)));
    }
  }

  /** Runs the simulation and returns its trace. */
  List<String> run() {
    try {
      createDispatcher();
      for (int actionIndex = 0; actionIndex < ACTION_COUNT; actionIndex++) {
        runRandomAction();
      }
      drainQueue();
      return trace;
    } catch (AssertionError | RuntimeException e) {
      String traceTail =
          String.join("\n", trace.subList(Math.max(0, trace.size() - 40), trace.size()));
      throw new AssertionError(
          "%s. Replay with -Dseed=%d. End of trace:%n%s".formatted(e.getMessage(), seed, traceTail),
          e);
    }
  }

  private void createDispatcher() {
    timers = new ManualTimers();
    dispatcher = new Dispatcher<>(options, timers, effectMutator.apply(this::onEffect));
  }

  private void onEffect(Effect<Integer> effect) {
    addTrace("  " + describeEffect(effect));
    checker.onEffect(effect, actor);
    if (effect instanceof Effect.Start<Integer> start) {
      agents.add(new SimulatedAgent(start.run()));
    }
  }

  private void runRandomAction() {
    String session = pickRandom(sessions);
    int choice = random.nextInt(100);
    actor = choice < 43 ? pickRandom(SENDERS) : NO_ACTOR;
    if (choice < 36) {
      submitRandomMessage(session);
    } else if (choice < 39) {
      addTrace(actor.sender() + " stops " + session);
      dispatcher.stop(session, actor);
      checker.checkStopped(session, actor);
    } else if (choice < 43) {
      String id = "m" + (sentCount - random.nextInt(6));
      addTrace(actor.sender() + " cancels " + id + " in " + session);
      dispatcher.cancel(session, id, actor);
    } else if (choice < 56) {
      timers.advance(Duration.ofMillis(pickRandom(List.of(1, 100, 499, 500, 3000))));
    } else if (choice == 56) {
      reloadSessions(session, random.nextBoolean());
    } else if (!agents.isEmpty()) {
      runAgentAction(pickRandom(agents));
    }
  }

  private void submitRandomMessage(String session) {
    var settings =
        new QueueSettings(
            pickRandom(modes),
            Duration.ofMillis(pickRandom(List.of(0, 500, 500, 2000))),
            pickRandom(List.of(1, 3, 3, 6)),
            pickRandom(List.of(DropPolicy.values())));
    var spec =
        new RunSpec(
            pickRandom(LANES),
            pickRandom(List.of(RunSpec.Steering.values())),
            random.nextInt(5) == 0 ? Duration.ofSeconds(2) : null);
    String audience = random.nextInt(5) == 0 ? "thread" : "group";
    sentCount++;
    var message = new Message<>("m" + sentCount, sentCount, actor, audience, settings, spec);
    addTrace(
        actor.sender() + " sends " + message.id() + " to " + session + " as " + settings.mode());
    long countBefore = checker.countCappedMessages(session);
    checker.onSubmit(session, message);
    dispatcher.submit(session, message);
    checkInvariant(
        settings.mode() == Mode.INTERRUPT
            || checker.countCappedMessages(session) <= Math.max(countBefore, 6),
        "a queue does not grow past its cap");
  }

  private void runAgentAction(SimulatedAgent agent) {
    Run<Integer> run = agent.run;
    int choice = random.nextInt(20);
    addTrace("agent of " + run.session() + " takes action " + choice);
    switch (choice) {
      case 0, 1, 2, 3, 4 -> {
        Batch<Integer> steers = dispatcher.takeSteers(run);
        checker.onSteersTaken(run, steers);
        agent.takenSteers.add(steers);
      }
      case 5, 6, 7, 8 -> {
        for (; !agent.takenSteers.isEmpty(); agent.takenSteers.remove()) {
          checker.onSteersResolved(run, agent.takenSteers.element(), true);
          dispatcher.consume(run, agent.takenSteers.element());
        }
      }
      case 9 -> {
        if (!agent.takenSteers.isEmpty()) {
          checker.onSteersResolved(run, agent.takenSteers.getLast(), false);
          dispatcher.giveBack(run, agent.takenSteers.removeLast());
        }
      }
      case 10 -> checker.onAnswer(dispatcher.answer(run));
      case 11 -> run.progress(random.nextBoolean());
      case 12 -> {
        agent.paused = !agent.paused;
        Consumer<Run<Integer>> toggle = agent.paused ? dispatcher::pause : dispatcher::resume;
        toggle.accept(run);
      }
      case 13 -> {
        boolean wasReleased = checker.hasReleasedPermits(run);
        checker.setPermitsReleased(run, true);
        if (!dispatcher.await(run, pickRandom(sessions))) {
          checker.setPermitsReleased(run, wasReleased);
        }
      }
      case 14 -> dispatcher.rejoin(run);
      case 15 -> simulateWorkerFailure(agent);
      default -> finishRun(agent);
    }
  }

  private void simulateWorkerFailure(SimulatedAgent agent) {
    agents.remove(agent);
    if (agent.paused || checker.hasReleasedPermits(agent.run) || random.nextBoolean()) {
      agent.run.watch(() -> false);
    }
  }

  private void finishRun(SimulatedAgent agent) {
    agents.remove(agent);
    Set<Message<Integer>> expected = checker.beforeFinish(agent.run);
    List<Message<Integer>> returned = dispatcher.finish(agent.run).all();
    checkInvariant(
        returned.size() == expected.size() && expected.containsAll(returned),
        "finish returns exactly the unanswered messages of the run");
  }

  /**
   * Simulates a crash or the eviction of {@code evictedSession}, then restores the messages without
   * an outcome.
   */
  private void reloadSessions(String evictedSession, boolean crash) {
    addTrace(crash ? "crash" : "evict " + evictedSession);
    if (crash) {
      checker.onCrash();
      agents.clear();
      createDispatcher();
    }
    for (String session : crash ? sessions : List.of(evictedSession)) {
      List<Message<Integer>> stored = checker.discardMessages(session);
      dispatcher.evict(session);
      checker.onRestore(stored);
      dispatcher.restore(session, stored, checker::isSummarized, _ -> false);
    }
  }

  private void drainQueue() {
    addTrace("draining");
    actor = NO_ACTOR;
    for (int round = 0; round < 10 * ACTION_COUNT && !dispatcher.isIdle(); round++) {
      List.copyOf(agents).forEach(this::finishRun);
      timers.advance(Duration.ofMillis(500));
    }
    checker.checkAllEnded();
    checkInvariant(
        dispatcher.isIdle() && !timers.hasTasks(), "an idle queue keeps no session and no timer");
    for (LaneStatus lane : dispatcher.lanes()) {
      checkInvariant(
          lane.running().isEmpty() && lane.waiting().isEmpty(), "all permits are released");
    }
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void addTrace(String event) {
    trace.add(timers.now() + " " + event);
  }

  private static String describeEffect(Effect<Integer> effect) {
    return switch (effect) {
      case Effect.Start<Integer> e -> "start " + e.turn().all().stream().map(Message::id).toList();
      case Effect.SteersPending<Integer> e -> "steers in " + e.run().session();
      case Effect.Abort<Integer> e -> "abort " + e.run().session() + " " + e.cause();
      case Effect.Rejoined<Integer> e -> "rejoined " + e.run().session();
      case Effect.Folded<Integer> e -> "fold " + e.message().id();
      case Effect.Requeued<Integer> e -> "requeue " + e.message().id();
      case Effect.Removed<Integer> e -> "remove " + e.message().id() + " " + e.cause();
      case Effect.Idle<Integer> e -> "idle " + e.session();
      case Effect.Diagnosed<Integer> e -> e.diagnosis().session() + " " + e.diagnosis().kind();
    };
  }
}
