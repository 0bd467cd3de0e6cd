package dev.laneway.pipeline.simulation;

import dev.laneway.pipeline.ManualPipeline;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.queue.LaneStatus;
import dev.laneway.store.model.AccountId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One simulated process: the real pipeline and all state that a crash discards. */
final class SimulatedGateway {
  static final AccountId CHAT = new AccountId("chat", "default");

  /** An account without an outlet whose clients choose their session keys, like web chat. */
  static final AccountId WEB = new AccountId("web", "default");

  final ManualPipeline pipeline;
  final SimulatedProvider provider;

  /** Null on a single node. */
  final @Nullable SimulatedConnection connection;

  /**
   * The end of the start-up or of the simulated disk sync. Tasks posted before then share a
   * transaction.
   */
  long busyUntil;

  private final SimulationContext context;
  private final Scenario scenario;
  private final SimulatedPlatform platform;
  private final Map<AccountId, Inbox> inboxes = new HashMap<>();
  private final InvariantCheckers checkers;
  private final Consumer<SimulatedGateway> onCrash;
  private boolean alive = true;

  SimulatedGateway(
      SimulationContext context,
      Scenario scenario,
      MemoryTables tables,
      MemoryCluster cluster,
      MemoryStore store,
      SimulatedPlatform platform,
      InvariantCheckers checkers,
      Consumer<SimulatedGateway> onCrash) {
    this.checkers = checkers;
    this.onCrash = onCrash;
    this.provider = new SimulatedProvider(context, scenario);
    this.connection =
        scenario.nodeCount() == 1
            ? null
            : new SimulatedConnection(
                context, scenario, store, cluster, () -> checkers.onConnectionLost(this));
    this.context = context;
    this.scenario = scenario;
    this.platform = platform;
    // The origin of a monotonic clock is arbitrary and may be negative.
    long clockOrigin = context.random.nextLong(-1_000_000, 1_000_000);
    this.pipeline =
        new ManualPipeline(
            connection == null ? store : connection,
            context,
            () -> clockOrigin + context.now(),
            context.random,
            this::executeBlocking,
            run -> new SimulatedRun(context, scenario, this, tables, checkers, run).start(),
            () -> {},
            scenario::settings);
    connect(CHAT);
    connect(WEB);
  }

  void connect(AccountId account) {
    pipeline
        .accounts
        .connect(
            new Plugin(account), new Config(), account.name(), scenario.account(), Map.of(), null)
        .start();
  }

  private void executeBlocking(Runnable call) {
    long lossCount = getConnectionLossCount();
    schedule(
        context.pickOne(0, 1, 20, 20, 300),
        () -> {
          if (holdsLocks(lossCount)) {
            call.run();
          } else {
            checkers.delivery().runAsFormerOwner(call);
          }
        });
  }

  long getConnectionLossCount() {
    return connection == null ? 0 : connection.getConnectionLossCount();
  }

  boolean holdsLocks(long expectedLossCount) {
    return connection == null || connection.holdsLocks(expectedLossCount);
  }

  LaneStatus getMainLane() {
    return pipeline.inspector.listLanes().stream()
        .filter(lane -> lane.name().equals("main"))
        .findFirst()
        .orElseThrow();
  }

  /** Returns the time of the next loop iteration, or {@code Long.MAX_VALUE} if there is no work. */
  long getNextLoopTime() {
    long waitMillis = pipeline.loop.getMillisUntilWork();
    return waitMillis == Long.MAX_VALUE
        ? waitMillis
        : Math.max(busyUntil, context.now() + waitMillis);
  }

  Inbox getInbox(AccountId account) {
    return inboxes.get(account);
  }

  /** Runs {@code task} after {@code millis}, unless the process has been killed. */
  void schedule(long millis, Runnable task) {
    context.schedule(
        millis,
        () -> {
          if (alive) {
            task.run();
          }
        });
  }

  boolean isAlive() {
    return alive;
  }

  /** Kills the process, and has the supervisor start another. */
  void crash(String cause) {
    context.trace(cause);
    alive = false;
    if (connection != null) {
      connection.close();
    }
    checkers.onCrash(this);
    onCrash.accept(this);
  }

  /** Returns the names of the components that still hold in-memory state. */
  List<String> listRetainedState() {

    List<String> retained = new ArrayList<>();
    if (pipeline.sessions.size() != 0 || pipeline.sessions.getUnfinishedCount() != 0) {
      retained.add("sessions");
    }
    if (!pipeline.inspector.isQueueEmpty()
        || pipeline.inspector.listLanes().stream().anyMatch(lane -> !lane.running().isEmpty())) {
      retained.add("queues");
    }
    if (!pipeline.inspector.listActiveAgents().isEmpty()
        || pipeline.approvals.getWaitingCount() > 0) {
      retained.add("runs");
    }
    if (pipeline.outbox.getActiveChatCount() != 0) {
      retained.add("chats");
    }
    return retained;
  }

  private record Config() {}

  private final class Plugin implements ChannelPlugin<Config>, Channel {
    private final AccountId account;

    Plugin(AccountId account) {
      this.account = account;
    }

    @Override
    public String id() {
      return account.channel();
    }

    @Override
    public boolean needsAllSessions() {
      return true;
    }

    @Override
    public Class<Config> configType() {
      return Config.class;
    }

    @Override
    public Channel create(Config config, ChannelContext context) {
      inboxes.put(account, context.inbox());
      return this;
    }

    @Override
    public void start() {}

    @Override
    public boolean receivesByWebhook() {
      return true;
    }

    @Override
    public Optional<Outlet> outlet() {
      return account.equals(CHAT) ? Optional.of(platform) : Optional.empty();
    }

    @Override
    public byte[] download(Attachment.Remote attachment, long maxBytes) throws ChannelException {
      return platform.download();
    }

    @Override
    public void close() {}
  }
}
