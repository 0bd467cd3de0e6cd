package dev.laneway.pipeline.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One deterministic simulation of the real queue and pipeline with a simulated clock, store, agent
 * and platform. Users act while faults are injected. Then the faults stop, and all work must
 * complete. The seed determines every event.
 */
final class Simulation {
  private static final int ACTION_COUNT = 16;
  private static final long MAX_DURATION_MILLIS = 30 * 60_000;
  private static final int MAX_EVENTS = 100_000;

  /** The maximum delay of an obsolete retry or preview timer that is still scheduled. */
  private static final long MAX_STALE_TIMER_MILLIS = 4000;

  /** A cluster polls forever, so it has drained when it has had no work for this long. */
  private static final long CLUSTER_IDLE_MILLIS = 1200;

  private static final String WORK_COMPLETES = "all work completes after faults stop";
  private static final String NO_RETAINED_STATE = "no state remains after draining";

  private final long seed;
  private final SimulationContext context;
  private final Scenario scenario;
  private final MemoryTables tables = new MemoryTables();
  private final MemoryCluster cluster;
  private final InvariantCheckers checkers;
  private final MemoryStore store;
  private final SimulatedPlatform platform;
  private final SimulatedUsers users;
  private final List<SimulatedGateway> gateways = new ArrayList<>();

  /** The gateway whose loop runs or last ran. */
  private SimulatedGateway writer;

  private int remainingStartCrashes;
  private long lastWorkMillis;

  /**
   * Creates a simulation.
   *
   * @param forcedCrashPoint where the process must crash: 1 is just before the first commit, 2 just
   *     after it, and so on; 0 for no forced crash
   */
  Simulation(long seed, int forcedCrashPoint, @Nullable Consumer<String> trace) {
    this.seed = seed;
    this.context = new SimulationContext(seed, trace);
    this.scenario = Scenario.generate(context);
    this.cluster = new MemoryCluster(context, tables);
    this.checkers = InvariantCheckers.create(context, scenario, tables, cluster);
    this.store =
        new MemoryStore(context, scenario, tables, cluster, forcedCrashPoint, new StoreListener());
    this.platform = new SimulatedPlatform(context, scenario, checkers.delivery());
    this.users =
        new SimulatedUsers(context, scenario, platform, checkers, () -> context.pickOne(gateways));
  }

  /** Runs the simulation and returns the number of potential crash points. */
  int run() {
    try {
      ScopedValue.where(SimulationLogProvider.CONTEXT, context).run(this::simulate);
      return store.getCrashPointCount();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d violated \"%s\". Replay it with: scripts/simulate %d"
              .formatted(seed, e.getMessage(), seed),
          e);
    }
  }

  private void simulate() {
    context.trace(scenario);
    scheduleActions();
    while (gateways.size() < scenario.nodeCount()) {
      startGateway(0);
    }
    int eventCount = 0;
    boolean isWithinLimits = true;
    while (isWithinLimits && runNextEvent()) {
      isWithinLimits = ++eventCount < MAX_EVENTS && context.now() < MAX_DURATION_MILLIS;
      context.throwIfViolated();
    }
    context.checkInvariant(
        users.hasNoPendingRequests(), WORK_COMPLETES, "a request was never answered");
    checkers.messages().checkDrained();
    checkers.delivery().checkDrained();
    checkers.outages().checkDrained();
    context.checkInvariant(listRetainedState().isEmpty(), NO_RETAINED_STATE, listRetainedState());
    context.checkInvariant(isWithinLimits, WORK_COMPLETES, "event or time limit exceeded");
    context.throwIfViolated();
  }

  private List<Object> listRetainedState() {
    List<Object> retained = cluster.listRetainedState();
    gateways.forEach(gateway -> retained.addAll(gateway.listRetainedState()));
    return retained;
  }

  private void scheduleActions() {
    int meanIntervalMillis = context.pickOne(10, 100, 100, 600);
    int faultPercent = 8 * scenario.nodeCount();
    long timeMillis = 0;
    for (int i = 0; i < ACTION_COUNT; i++) {
      timeMillis += context.random.nextInt(2 * meanIntervalMillis);
      context.schedule(timeMillis, users::performRandomAction);
      if (context.nextChance(faultPercent)) {
        context.schedule(timeMillis + context.random.nextInt(2000), this::injectProcessFault);
      }
    }
    if (scenario.hasFlood()) {
      context.schedule(context.random.nextLong(timeMillis + 1), users::sendFlood);
    }
    lastWorkMillis = timeMillis + 3000;
    context.schedule(lastWorkMillis, context::disableFaults);
  }

  private void injectProcessFault() {
    SimulatedGateway gateway = context.pickOne(gateways);
    if (gateway.connection != null && context.nextChance(50)) {
      if (context.nextChance(50)) {
        gateway.connection.dropWriteConnection();
      } else {
        gateway.connection.dropListener();
      }
      return;
    }
    switch (context.random.nextInt(4)) {
      case 0 -> context.jumpWallClock(context.pickOne(-48, -1, 1, 48) * 3_600_000L);
      case 1 -> {
        context.trace("the account is disconnected");
        gateway.pipeline.accounts.disconnect(SimulatedGateway.CHAT);
        gateway.schedule(context.pickOne(10, 1500), () -> gateway.connect(SimulatedGateway.CHAT));
      }
      case 2 -> {
        context.trace("clean shutdown");
        gateway.pipeline.lifecycle.close();
        while (runLoopOnce(gateway)) {}
        if (gateway.isAlive()) {
          gateway.crash("the process exits");
        }
      }
      default -> {
        remainingStartCrashes = context.pickOne(0, 0, 0, 2, 4);
        gateway.crash("crash between commits");
      }
    }
  }

  /**
   * Runs the next scheduled event or loop iteration, whichever is due first. Returns false if there
   * is none.
   */
  private boolean runNextEvent() {
    SimulatedGateway gateway = gateways.getFirst();
    if (gateways.size() > 1 && gateways.getLast().getNextLoopTime() < gateway.getNextLoopTime()) {
      gateway = gateways.getLast();
    }
    long loopAt = gateway.getNextLoopTime();
    if (context.getNextEventTime() != Long.MAX_VALUE && context.getNextEventTime() <= loopAt) {
      context.runNextEvent();
      return true;
    }
    if (loopAt == Long.MAX_VALUE || (gateways.size() > 1 && isClusterDrained())) {
      return false;
    }
    long waitMillis = gateway.pipeline.loop.getMillisUntilWork();
    if (waitMillis > MAX_STALE_TIMER_MILLIS) {
      context.checkInvariant(
          !gateway.listRetainedState().isEmpty()
              || !users.hasNoPendingRequests()
              || !tables.messages.listSessionsWithUnfinished().isEmpty(),
          NO_RETAINED_STATE,
          "a timer is due in",
          waitMillis);
    }
    context.advanceTo(loopAt);
    runLoopOnce(gateway);
    gateway.busyUntil = context.now() + context.pickOne(0, 0, 0, 1, 1, 5, 5, 60);
    return true;
  }

  private boolean isClusterDrained() {
    if (context.now() <= lastWorkMillis) {
      return false;
    }
    if (!users.hasNoPendingRequests()
        || !tables.messages.listSessionsWithUnfinished().isEmpty()
        || !tables.outbox.listChatsWithUnsent().isEmpty()
        || !tables.previews.rows.isEmpty()
        || !listRetainedState().isEmpty()) {
      lastWorkMillis = context.now() + 250;
    }
    return context.now() > lastWorkMillis + CLUSTER_IDLE_MILLIS;
  }

  /** Returns false if {@code gateway} had no work or has crashed. */
  private boolean runLoopOnce(SimulatedGateway gateway) {
    writer = gateway;
    boolean hadWork;
    try {
      hadWork = gateway.pipeline.runOnce();
    } catch (MemoryStore.Crash _) {
      gateway.crash("the process is killed");
      return false;
    }
    if (scenario.hasFlood() || scenario.nodeCount() > 1) {
      checkers.fairness().updateWaits(gateway);
    }
    if (gateway.pipeline.loop.getMillisUntilWork() > 0) {
      checkers.outages().checkPermits(gateway);
    }
    return hadWork;
  }

  private void replaceGateway(SimulatedGateway crashed) {
    gateways.remove(crashed);
    startGateway(scenario.nodeCount() == 1 ? 0 : context.pickOne(0, 200, 2000));
    users.resendPendingRequests();
  }

  private void startGateway(long delayMillis) {
    context.trace("a gateway starts");
    var gateway =
        new SimulatedGateway(
            context, scenario, tables, cluster, store, platform, checkers, this::replaceGateway);
    gateways.add(gateway);
    gateway.busyUntil = context.now() + delayMillis;
    gateway.pipeline.conversations.watch(checkers.messages().createEventListener());
    // Simulates a supervisor that restarts a gateway whose start failed.
    var _ =
        gateway
            .pipeline
            .lifecycle
            .start()
            .whenComplete((_, failure) -> {
              if (failure != null) {
                gateway.schedule(
                    context.pickOne(0, 1000), () -> gateway.crash("the start has failed"));
              }
            });
    if (remainingStartCrashes > 0) {
      remainingStartCrashes--;
      gateway.schedule(
          delayMillis + context.pickOne(10, 100, 600),
          () -> gateway.crash("a crash loop continues"));
    }
  }

  private final class StoreListener implements MemoryStore.TransactionListener {
    @Override
    public void onCommit(List<MemoryTables.Write> writes, boolean hooksRun) {
      checkers.messages().onCommit(writes, hooksRun);
      checkers.failures().onCommit(writes, writer);
      cluster.onCommit();
    }

    @Override
    public void onRollback() {
      checkers.runs().onRollback();
      checkers.onStorageFault();
    }
  }
}
