package dev.laneway.testkit;

import static java.util.Objects.requireNonNull;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.Pipeline;
import dev.laneway.pipeline.api.QueueInspector;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.guice.StandalonePipelineModule;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.queue.QueueOptions;
import dev.laneway.store.SqlStore;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.StoredMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The real pipeline on a SQLite file, with one channel that admits all senders. */
public final class TestGateway<C extends Record> implements AutoCloseable {

  private final PlatformDriver<C> driver;
  private final SqlStore store;
  private final Pipeline pipeline;
  private final AccountManager accounts;
  private final TransactionLoop loop;
  private final QueueInspector inspector;
  private final FaultInjectingPlugin<C> plugin;
  private final OffsetTime time = new OffsetTime();
  private Channel channel;
  private boolean pacing;

  /** Starts the gateway and its channel. {@code database} may already exist. */
  public TestGateway(PlatformDriver<C> driver, AgentRuntime agent, Path database) {
    this(driver, agent, database, CommandsConfig.DEFAULTS, QueueOptions.DEFAULTS);
  }

  /** Starts a gateway with the owners of {@code commands} and the lanes of {@code queue}. */
  public TestGateway(
      PlatformDriver<C> driver,
      AgentRuntime agent,
      Path database,
      CommandsConfig commands,
      QueueOptions queue) {
    this.driver = driver;
    plugin = new FaultInjectingPlugin<>(driver.plugin(), new AtomicReference<>());
    store = SqlStore.openSqlite(database);
    PipelineSettings settings =
        new PipelineSettings(
            MessagesConfig.DEFAULTS,
            SessionConfig.DEFAULTS,
            commands,
            LimitsConfig.DEFAULTS,
            queue,
            Map.of("main", new AgentDefinition(agent, List.of(), null)),
            "main",
            List.of());
    Injector injector =
        Guice.createInjector(new StandalonePipelineModule(store, time, () -> settings));
    pipeline = injector.getInstance(Pipeline.class);
    accounts = injector.getInstance(AccountManager.class);
    loop = injector.getInstance(TransactionLoop.class);
    inspector = injector.getInstance(QueueInspector.class);
    channel = connectChannel();
    pipeline.start().join();
    channel.start();
  }

  /** Closes the channel and starts a new one, as a configuration reload does. */
  public void reloadChannel() {
    channel = connectChannel();
    channel.start();
  }

  private Channel connectChannel() {
    return accounts.connect(
        plugin,
        driver.config(),
        "default",
        createOpenAccountConfig(AccountConfig.Streaming.PARTIAL),
        Map.of(),
        driver.endpoints());
  }

  private AccountConfig createOpenAccountConfig(AccountConfig.Streaming streaming) {
    return new AccountConfig(
        true,
        AccountConfig.DmPolicy.OPEN,
        List.of("*"),
        AccountConfig.GroupPolicy.OPEN,
        List.of(),
        true,
        false,
        streaming,
        AccountConfig.ReplyToMode.OFF,
        null,
        AccountConfig.DEFAULTS.mediaMaxMb(),
        pacing,
        null);
  }

  /** Sets the {@code streaming} mode, which is initially {@code partial}. */
  public void setStreaming(AccountConfig.Streaming streaming) {
    accounts.configure(
        new AccountId(plugin.id(), "default"), createOpenAccountConfig(streaming), Map.of());
  }

  /** Advances the wall clock, which expires buttons. Timers are unaffected. */
  public void advanceClock(Duration duration) {
    time.advance(duration);
  }

  /** Returns the stored status of {@code message}. */
  public Optional<MessageStatus> findStatus(InboundMessage message) {
    var key =
        new MessageKey(
            new AccountId(plugin.id(), "default"), message.address().chat(), message.id());
    return store.read(tables -> tables.messages().find(key)).map(StoredMessage::toStatus);
  }

  /** Stops the gateway without a further write, so that its database is left as after a crash. */
  public void crash() {
    loop.call(
            transaction -> {
              transaction.afterCommit(store::close);
              return true;
            })
        .join();
    pipeline.close();
  }

  /**
   * Applies the channel's rate limits, which are initially off, and sets {@code streaming} to
   * {@code partial}.
   */
  public void enablePacing() {
    pacing = true;
    setStreaming(AccountConfig.Streaming.PARTIAL);
  }

  public Channel getChannel() {
    return channel;
  }

  /** Returns the current channel's inbox, for injecting write delays and failures. */
  public FaultyInbox getFaultyInbox() {
    return requireNonNull(plugin.faultyInbox().get());
  }

  public boolean isReceiving() {
    return accounts.listStatuses().stream()
        .allMatch(status -> status.state() == AccountStatus.State.ALIVE);
  }

  /** Returns the number of unknown results of all unsent outbox rows. */
  public int countUnknownResults() {
    return store.read(tables -> tables.outbox().listDelayed()).stream()
        .mapToInt(row -> row.status().unknownResultCount())
        .sum();
  }

  /** Returns true if no run is active and no send is pending. */
  public boolean isIdle() {
    return loop.call(_ -> inspector.isIdle()).join();
  }

  @Override
  public void close() {
    pipeline.close();
    store.close();
  }

  /** A plugin decorator that gives each channel a {@link FaultyInbox}. */
  private record FaultInjectingPlugin<C extends Record>(
      ChannelPlugin<C> plugin, AtomicReference<@Nullable FaultyInbox> faultyInbox)
      implements ChannelPlugin<C> {
    @Override
    public String id() {
      return plugin.id();
    }

    @Override
    public Class<C> configType() {
      return plugin.configType();
    }

    @Override
    public boolean needsAllSessions() {
      return plugin.needsAllSessions();
    }

    @Override
    public Channel create(C config, ChannelContext context) {
      FaultyInbox inbox = new FaultyInbox(context.inbox());
      faultyInbox.set(inbox);
      return plugin.create(
          config,
          new ChannelContext(
              context.account(),
              inbox,
              context.state(),
              context.health(),
              context.endpoints(),
              context.conversations(),
              context.commands(),
              context.time(),
              context.network()));
    }
  }
}
