package dev.laneway.pipeline.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.util.Modules;
import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.TcpRelay;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.SessionControl;
import dev.laneway.pipeline.api.guice.StandalonePipelineModule;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.LoopDriver;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.pipeline.run.RunLauncher;
import dev.laneway.pipeline.session.SessionEventBus;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.queue.QueueOptions;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A pipeline on PostgreSQL with one lane permit. The test drives its transaction loop and clock.
 */
final class ManuallySteppedNode implements AutoCloseable {
  static final AccountId ACCOUNT = new AccountId("chat", "default");
  private static final AccountConfig OPEN_ACCESS =
      new AccountConfig(
          true,
          AccountConfig.DmPolicy.OPEN,
          List.of("*"),
          AccountConfig.GroupPolicy.OPEN,
          List.of(),
          true,
          false,
          AccountConfig.Streaming.OFF,
          AccountConfig.ReplyToMode.OFF,
          null,
          1,
          false,
          null);

  final List<AsyncAgentRun> runs = new ArrayList<>();
  final TcpRelay network;
  final Pipeline pipeline;
  final AccountManager accounts;
  final GroupCommitLoop loop;
  final RemoteMessageTracker remoteMessages;
  final SessionEventBus events;
  final SessionControl sessionControl;

  private final Deque<Runnable> blockingTasks = new ArrayDeque<>();
  private final AtomicLong millis = new AtomicLong();
  private final FakeChatPlugin platform;
  private final Store store;
  private final TransactionHooks hooks;
  private Inbox inbox;

  ManuallySteppedNode(PostgresServer database, String schema, FakeChatPlugin platform)
      throws IOException {
    this.platform = platform;
    network = new TcpRelay(database.getPort(), Duration.ZERO);
    store = SqlStore.openPostgres(PostgresServer.formatUrl(network.getPort()), schema, "node");
    Time time = new ManualTime();
    loop = new GroupCommitLoop(store, time, millis::get);
    PipelineSettings defaults =
        PipelineSettings.of(new AgentDefinition(new ManualRuntime(), List.of(), null));
    PipelineSettings settings =
        new PipelineSettings(
            defaults.messages(),
            defaults.session(),
            defaults.commands(),
            defaults.limits(),
            new QueueOptions(Map.of("main", 1), Duration.ofSeconds(5), null),
            defaults.agents(),
            defaults.defaultAgent(),
            defaults.bindings());
    Injector injector =
        Guice.createInjector(
            Modules.override(new StandalonePipelineModule(store, time, () -> settings))
                .with(binder -> {
                  binder.bind(GroupCommitLoop.class).toInstance(loop);
                  binder.bind(Executor.class).toInstance(blockingTasks::add);
                  binder.bind(RunLauncher.class).toInstance(runs::add);
                  binder.bind(LoopDriver.class).toInstance(this::runLoopUntilIdle);
                }));
    pipeline = injector.getInstance(Pipeline.class);
    accounts = injector.getInstance(AccountManager.class);
    hooks = injector.getInstance(TransactionHooks.class);
    remoteMessages = injector.getInstance(RemoteMessageTracker.class);
    events = injector.getInstance(SessionEventBus.class);
    sessionControl = injector.getInstance(SessionControl.class);
    pipeline.start();
    connectAccount();
    runUntilIdle();
  }

  /** Connects the account, replacing its previous channel. */
  void connectAccount() {
    accounts
        .connect(platform, new FakeChatPlugin.Config(), ACCOUNT.name(), OPEN_ACCESS, Map.of(), null)
        .start();
    inbox = platform.latestInbox;
  }

  void receiveMessage(String sender, String text) {
    CompletableFuture<Receipt> receipt = submitMessage(sender, text);
    runUntilIdle();
    assertThat(receipt).isCompleted();
  }

  /** Submits a direct message without running the transaction loop. */
  CompletableFuture<Receipt> submitMessage(String sender, String text) {
    var message =
        InboundMessage.text(
            text,
            Address.of(sender),
            new Conversation.Direct(null),
            Sender.person(sender, sender),
            text,
            true);
    return inbox.receive(message);
  }

  void receiveGroupMessage(String group, String sender, String text) {
    CompletableFuture<Receipt> receipt =
        inbox.receive(
            InboundMessage.text(
                text,
                Address.of(group),
                new Conversation.Room("group", group, null, List.of(group)),
                Sender.person(sender, sender),
                text,
                true));
    runUntilIdle();
    assertThat(receipt).isCompleted();
  }

  /** Runs only the transaction loop, so that platform calls stay in flight. */
  void runLoopUntilIdle() {
    while (runOnce()) {}
  }

  boolean runOnce() {
    return loop.runOnce(hooks);
  }

  void runUntilIdle() {
    for (runLoopUntilIdle(); !blockingTasks.isEmpty(); runLoopUntilIdle()) {
      blockingTasks.remove().run();
    }
  }

  void advancePollInterval() {
    millis.addAndGet(500);
    runUntilIdle();
  }

  @Override
  public void close() throws IOException {
    store.close();
    network.close();
  }

  private final class ManualTime implements Time {
    @Override
    public Instant instant() {
      return Instant.parse("2030-01-01T12:00:00Z").plusMillis(millis.get());
    }

    @Override
    public void sleep(Duration duration) {
      throw new AssertionError("unexpected sleep on the manual clock");
    }
  }

  private static final class ManualRuntime implements AgentRuntime {
    @Override
    public boolean supportsSteering() {
      return true;
    }

    @Override
    public void run(AgentRun run) {
      throw new AssertionError("the test drives runs through AsyncAgentRun");
    }
  }
}
