package dev.laneway.background;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.google.inject.Stage;
import com.google.inject.TypeLiteral;
import com.google.inject.util.Modules;
import dev.laneway.background.config.BackgroundSettings;
import dev.laneway.background.schedule.CredentialRevocations;
import dev.laneway.embedded.EmbeddedRuntimeFactory;
import dev.laneway.embedded.config.EmbeddedSettings;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.guice.PipelineModule;
import dev.laneway.pipeline.api.guice.SingleNodeModule;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.queue.QueueOptions;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * The real pipeline, store and agent, with a recording channel, a fake model and a manual clock.
 * The {@code main} lane has one permit, and {@code ada} is an owner.
 */
final class TestGateway implements AutoCloseable {
  static final Instant START = Instant.parse("2030-01-07T08:00:00Z");
  static final String ADA = "agent:main:chat:direct:ada";

  final FakeModel model = FakeModel.start();
  final List<String> sentMessages = new CopyOnWriteArrayList<>();
  final List<String> revokedSenders = new CopyOnWriteArrayList<>();
  BackgroundService background;
  TransactionLoop loop;
  Conversations conversations;

  private final Path directory;
  private final AtomicLong millis = new AtomicLong(START.toEpochMilli());
  private final EmbeddedRuntimeFactory agents;
  private Inbox inbox;
  private Store store;
  private Injector injector;
  private volatile BackgroundSettings settings;

  TestGateway(Path directory) {
    this.directory = directory;
    var provider =
        new ProviderConfig(URI.create(model.getBaseUrl()), null, null, Map.of(), null, List.of());
    this.agents =
        new EmbeddedRuntimeFactory(
            new ModelsConfig(ModelsConfig.Mode.REPLACE, Map.of("test", provider)),
            Map.of(),
            Time.system());
  }

  void start(BackgroundSettings settings) {
    store = SqlStore.openSqlite(directory.resolve("state.db"));
    this.settings = settings;
    var manualClockLoop =
        new GroupCommitLoop(store, () -> Instant.ofEpochMilli(millis.get()), millis::get);
    var agent =
        new AgentDefinition(
            agents.createRuntime(new EmbeddedSettings(List.of("test/fake"), null, null)),
            List.of(),
            null);
    Map<String, Integer> caps = new HashMap<>(settings.getLaneCaps());
    caps.put("main", 1);
    var pipelineSettings =
        new PipelineSettings(
            MessagesConfig.DEFAULTS,
            SessionConfig.DEFAULTS,
            new CommandsConfig(List.of("chat:ada"), Duration.ofMinutes(5), Duration.ofSeconds(30)),
            LimitsConfig.DEFAULTS,
            new QueueOptions(caps, Duration.ofSeconds(5), null),
            Map.of("main", agent, "helper", agent),
            "main",
            List.of());
    injector =
        Guice.createInjector(
            Stage.PRODUCTION,
            Modules.override(new PipelineModule())
                .with(binder -> binder.bind(GroupCommitLoop.class).toInstance(manualClockLoop)),
            new SingleNodeModule(),
            new BackgroundModule(),
            binder -> {
              binder.bind(Store.class).toInstance(store);
              binder.bind(Time.class).toInstance(Time.system());
              binder
                  .bind(new TypeLiteral<Supplier<PipelineSettings>>() {})
                  .toInstance(() -> pipelineSettings);
              binder
                  .bind(new TypeLiteral<Supplier<BackgroundSettings>>() {})
                  .toInstance(() -> this.settings);
              binder
                  .bind(CredentialRevocations.class)
                  .toInstance(source -> revokedSenders.contains(source.senderId()));
            });
    loop = injector.getInstance(TransactionLoop.class);
    conversations = injector.getInstance(Conversations.class);
    background = injector.getInstance(BackgroundService.class);
    AccountConfig allowAllConfig = createAllowlistConfig("*");
    injector
        .getInstance(AccountManager.class)
        .connect(new RecordingChannel(), allowAllConfig, "default", allowAllConfig, Map.of(), null);
    injector.getInstance(Pipeline.class).start().join();
    background.reschedule();
    drainLoop();
  }

  private static AccountConfig createAllowlistConfig(String... senders) {
    return new AccountConfig(
        true,
        AccountConfig.DmPolicy.ALLOWLIST,
        List.of(senders),
        AccountConfig.GroupPolicy.OPEN,
        List.of(),
        false,
        false,
        AccountConfig.Streaming.OFF,
        AccountConfig.ReplyToMode.OFF,
        null,
        20,
        false,
        null);
  }

  void reload(BackgroundSettings newSettings) {
    settings = newSettings;
    background.reschedule();
  }

  /** Executes {@code sql} on a separate connection, and returns the number of changed rows. */
  int executeSql(String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("state.db"));
        Statement statement = connection.createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  void allowOnly(String... senders) {
    injector
        .getInstance(AccountManager.class)
        .configure(new AccountId("chat", "default"), createAllowlistConfig(senders), Map.of());
  }

  void stop() {
    injector.getInstance(Pipeline.class).close();
    store.close();
  }

  void receiveDirectMessage(String sender, String text) {
    receiveDirectMessage(sender, Address.of(sender), new Conversation.Direct(null), text);
  }

  void receiveGroupMessage(String sender, String text) {
    receiveDirectMessage(
        sender,
        new Address("room", "topic"),
        new Conversation.Room("group", "room", null, List.of("room")),
        text);
  }

  private void receiveDirectMessage(
      String sender, Address address, Conversation conversation, String text) {
    inbox
        .receive(
            InboundMessage.text(
                UUID.randomUUID().toString(),
                address,
                conversation,
                Sender.person(sender, sender),
                text,
                true))
        .join();
  }

  /** Advances the clock without waiting for timers. */
  void advanceClock(Duration duration) {
    millis.addAndGet(duration.toMillis());
  }

  /**
   * Advances the clock between two transactions, because a timer that fires inside one sees its
   * start time.
   */
  void advanceAndDrain(Duration duration) {
    loop.run(transaction -> transaction.afterCommit(() -> advanceClock(duration))).join();
    drainLoop();
  }

  /** Waits for all submitted tasks and for the zero-delay timers that they schedule. */
  void drainLoop() {
    loop.run(_ -> {}).join();
    loop.run(_ -> {}).join();
  }

  void awaitSent(String... expected) {
    waitUntil(() -> assertThat(sentMessages).containsExactly(expected));
  }

  void awaitIdle() {
    waitUntil(() ->
        assertThat(
                loop.<Boolean>call(_ ->
                        injector.getInstance(QueueInspector.class).isQueueEmpty()
                            && injector.getInstance(QueueInspector.class).isIdle())
                    .join())
            .isTrue());
  }

  static void waitUntil(Runnable assertion) {
    await().pollInterval(Duration.ofMillis(5)).untilAsserted(assertion::run);
  }

  /** Returns the lanes in which {@code session} holds a permit. */
  List<String> getHeldLanes(String session) {
    return loop.call(_ ->
            injector.getInstance(QueueInspector.class).listLanes().stream()
                .filter(lane -> lane.running().contains(session))
                .map(lane -> lane.name())
                .toList())
        .join();
  }

  List<String> getTaskStates() {
    return background.listTasks().join().stream()
        .map(task -> task.kind() + " " + task.state())
        .toList();
  }

  List<String> getAnswers(String session) {
    return store.read(tables -> tables.history().listFrom(session, 1)).stream()
        .map(HistoryItem::entry)
        .filter(Entry.Assistant.class::isInstance)
        .map(entry -> ((Entry.Assistant) entry).text())
        .toList();
  }

  @Override
  public void close() {
    stop();
    agents.close();
    model.close();
    assertThat(model.getViolations()).isEmpty();
  }

  private final class RecordingChannel implements ChannelPlugin<AccountConfig>, Channel, Outlet {
    @Override
    public String id() {
      return "chat";
    }

    @Override
    public Class<AccountConfig> configType() {
      return AccountConfig.class;
    }

    @Override
    public Channel create(AccountConfig config, ChannelContext context) {
      inbox = context.inbox();
      return this;
    }

    @Override
    public void start() {}

    @Override
    public void close() {}

    @Override
    public Optional<Outlet> outlet() {
      return Optional.of(this);
    }

    @Override
    public Capabilities capabilities() {
      return new Capabilities(Set.of(), 4000, 0, Duration.ofSeconds(5));
    }

    @Override
    public List<Chunk> render(String markdown, int limit) {
      return List.of(Chunk.ofPlain(markdown));
    }

    @Override
    public String send(Envelope envelope, Chunk chunk) {
      Address address = envelope.address();
      sentMessages.add(
          address.chat()
              + (address.thread() == null ? "" : "/" + address.thread())
              + ": "
              + chunk.plain());
      return UUID.randomUUID().toString();
    }
  }
}
