package dev.laneway.pipeline.behaviour;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.ManualPipeline;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AgentBinding;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.QueueOptions;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.RejectionLog;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the real pipeline on SQLite without threads. The test drives the loop, the clock and the
 * agent runs. A message's id is the first 40 characters of its text.
 */
abstract class PipelineFixture {
  static final Sender ANN = Sender.person("ann", "Ann");
  static final Sender BOB = Sender.person("bob", "Bob");
  static final Sender OWNER = Sender.person("olga", "Olga");
  static final AccountId ACCOUNT = new AccountId("chat", "default");
  static final String ANN_SESSION = "agent:main:chat:direct:ann";

  @TempDir Path directory;
  final RecordingChannel platform = new RecordingChannel();
  final List<AsyncAgentRun> runs = new ArrayList<>();
  final List<SessionEvent> events = new ArrayList<>();
  final Deque<Runnable> blockingTasks = new ArrayDeque<>();
  private final Map<String, String> chatByMessageId = new HashMap<>();
  private final AtomicLong nowMillis = new AtomicLong();

  MessagesConfig messages = MessagesConfig.DEFAULTS;
  SessionConfig session = SessionConfig.DEFAULTS;
  CommandsConfig commands =
      new CommandsConfig(List.of("chat:olga"), Duration.ofMinutes(5), Duration.ofSeconds(30));
  LimitsConfig limits = LimitsConfig.DEFAULTS;
  List<AgentBinding> bindings = List.of();
  Duration timeout;
  AccountConfig accountConfig =
      createAccountConfig(
          AccountConfig.DmPolicy.OPEN, List.of("*"), AccountConfig.GroupPolicy.OPEN, false);
  Map<String, GroupConfigNode> groupConfigs = Map.of();
  boolean diskFull;
  Store store;
  ManualPipeline pipeline;
  private PipelineSettings settings;
  private final Random random = new Random(1);

  static AccountConfig createAccountConfig(
      AccountConfig.DmPolicy dmPolicy,
      List<String> allowFrom,
      AccountConfig.GroupPolicy groupPolicy,
      boolean allowBots) {
    return new AccountConfig(
        true,
        dmPolicy,
        allowFrom,
        groupPolicy,
        List.of(),
        true,
        allowBots,
        AccountConfig.Streaming.OFF,
        AccountConfig.ReplyToMode.OFF,
        null,
        1,
        false,
        null);
  }

  /**
   * Starts a pipeline on the same database without shutting down the previous one, as after a
   * crash.
   */
  @BeforeEach
  void restart() {
    if (store != null) {
      store.close();
    }
    runs.clear();
    blockingTasks.clear();
    store = new FaultInjectingStore(SqlStore.openSqlite(directory.resolve("laneway.db")));
    Time time =
        new Time() {
          @Override
          public Instant instant() {
            return Instant.parse("2030-01-01T12:00:00Z").plusMillis(nowMillis.get());
          }

          @Override
          public void sleep(Duration duration) {
            advanceTime(duration.toMillis());
          }
        };
    settings = createSettings();
    pipeline =
        new ManualPipeline(
            store,
            time,
            nowMillis::get,
            random,
            blockingTasks::add,
            runs::add,
            this::runUntilIdle,
            () -> settings);
    pipeline.conversations.watch(events::add);
    pipeline.accounts.connect(
        platform, new RecordingChannel.Config(), "default", accountConfig, groupConfigs, null);
    awaitResult(pipeline.lifecycle.start());
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  /** Applies the configuration fields that the test has changed. */
  void reconfigure() {
    pipeline.accounts.configure(ACCOUNT, accountConfig, groupConfigs);
    settings = createSettings();
    pipeline.lifecycle.applySettings();
    runUntilIdle();
  }

  CompletableFuture<Optional<MessageSource>> approvePairing(String code) {
    return pipeline.loop.call(transaction -> pipeline.pairing.approve(transaction, code));
  }

  private PipelineSettings createSettings() {
    AgentDefinition agent = new AgentDefinition(new ManualRuntime(), List.of(), timeout);
    return new PipelineSettings(
        messages,
        session,
        commands,
        limits,
        QueueOptions.DEFAULTS,
        Map.of("main", agent, "coder", agent),
        "main",
        bindings);
  }

  void runUntilIdle() {
    while (pipeline.runOnce() || !blockingTasks.isEmpty()) {
      if (!blockingTasks.isEmpty()) {
        blockingTasks.remove().run();
      }
    }
  }

  /**
   * Advances the clock without running the loop, so that due timers and posted tasks share a
   * transaction.
   */
  void advanceClockOnly(long durationMillis) {
    nowMillis.addAndGet(durationMillis);
  }

  void advanceTime(long durationMillis) {
    long end = nowMillis.get() + durationMillis;
    runUntilIdle();
    while (nowMillis.get() < end) {
      nowMillis.addAndGet(Math.min(end - nowMillis.get(), pipeline.loop.getMillisUntilWork()));
      runUntilIdle();
    }
  }

  <T> T awaitResult(CompletableFuture<T> future) {
    runUntilIdle();
    assertThat(future).isDone();
    return future.join();
  }

  static String toMessageId(String text) {
    return text.substring(0, Math.min(40, text.length()));
  }

  static InboundMessage createDirectMessage(Sender sender, String text) {
    return InboundMessage.text(
        toMessageId(text),
        Address.of(sender.id()),
        new Conversation.Direct(null),
        sender,
        text,
        true);
  }

  static InboundMessage createAlbumMessage(String text) {
    return new InboundMessage(
        text,
        Address.of("ann"),
        new Conversation.Direct(null),
        ANN,
        text,
        true,
        null,
        List.of(),
        "album");
  }

  List<MessageEvent> listEvents(String text) {
    long groupNumber = findMessage(text).getGroupNumber();
    return store.read(tables -> tables.messageEvents().list(groupNumber));
  }

  static InboundMessage createGroupMessage(
      Sender sender, String text, boolean addressed, String... path) {
    String chatId = path[path.length - 1];
    return InboundMessage.text(
        toMessageId(text),
        Address.of(chatId),
        new Conversation.Room("channel", chatId, null, List.of(path)),
        sender,
        text,
        addressed);
  }

  CompletableFuture<Receipt> postMessage(InboundMessage message) {
    chatByMessageId.put(message.id(), message.address().chat());
    return platform.inbox.receive(message);
  }

  Receipt receiveMessage(InboundMessage message) {
    return awaitResult(postMessage(message));
  }

  /** Receives each text as a direct message from {@link #ANN}. */
  void receiveFromAnn(String... texts) {
    Stream.of(texts).forEach(text -> receiveMessage(createDirectMessage(ANN, text)));
  }

  void receiveInGroup(Sender sender, String... texts) {
    Stream.of(texts)
        .forEach(text -> receiveMessage(createGroupMessage(sender, text, true, "room")));
  }

  AsyncAgentRun getLatestRun() {
    return runs.getLast();
  }

  /** Commits an answer for the latest run. Returns true if the run continues. */
  boolean commitAnswer(String text) {
    return awaitResult(getLatestRun().commitAnswer(text, new TokenUsage(60, 40)));
  }

  /** Takes and consumes the latest run's pending steers, and returns their texts. */
  List<String> consumeSteers() {
    SteeringBatch steer = awaitResult(getLatestRun().takeSteers()).orElseThrow();
    awaitResult(getLatestRun().consumeSteers(steer));
    return steer.messages().stream().map(Entry.User::text).toList();
  }

  void endAbortedRuns() {
    runs.stream().filter(AsyncAgentRun::isAborted).forEach(run -> run.reportEnd(null));
    runUntilIdle();
  }

  /** Returns each run's prompt, with its messages joined by {@code +}. */
  List<String> listPrompts() {
    return runs.stream()
        .map(run -> run.context().prompt().stream().map(Entry.User::text).collect(joining("+")))
        .toList();
  }

  StoredMessage findMessage(String text) {
    return store
        .read(tables ->
            tables
                .messages()
                .find(ACCOUNT, chatByMessageId.get(toMessageId(text)), toMessageId(text)))
        .orElseThrow();
  }

  /** Returns each message's outcome, or its phase if it has no outcome. */
  List<String> getStates(String... texts) {
    return Stream.of(texts)
        .map(text -> findMessage(text).toStatus())
        .map(status ->
            EnumNames.format(status.outcome() == null ? status.phase() : status.outcome()))
        .toList();
  }

  List<String> listSentTexts() {
    return platform.sent.stream().map(RecordingChannel.SentMessage::text).toList();
  }

  String getLastSentText() {
    return listSentTexts().getLast();
  }

  RejectionLog.Rejection getLastRejection() {
    return store.read(tables -> tables.rejections().listLatest(1)).getFirst();
  }

  List<String> readHistory(String sessionKey) {
    return store.read(tables -> tables.history().listFrom(sessionKey, 1)).stream()
        .map(item ->
            switch (item.entry()) {
              case Entry.User user -> "user " + user.text();
              case Entry.Assistant assistant ->
                  assistant.calls().isEmpty()
                      ? "assistant " + assistant.text()
                      : "calls " + assistant.calls().size();
              case Entry.ToolResult result ->
                  "result "
                      + result.callId()
                      + (result.text().contains("unknown") ? " unknown" : "");
              case Entry.Unfinished partial ->
                  partial.isStopMarker() ? "stopped" : "unfinished " + partial.text();
              case Entry.Compaction compaction -> "compaction " + compaction.summary();
              case Entry.Reset _ -> "reset";
            })
        .toList();
  }

  private static final class ManualRuntime implements AgentRuntime {
    @Override
    public boolean supportsSteering() {
      return true;
    }

    @Override
    public void run(AgentRun run) {
      throw new AssertionError("run() must not be called: tests drive AsyncAgentRun directly");
    }

    @Override
    public List<String> getModels() {
      return List.of("acme/big", "acme/small");
    }

    @Override
    public boolean resumesToolCalls() {
      return true;
    }

    @Override
    public boolean supportsCompaction() {
      return true;
    }

    @Override
    public boolean supportsReasoningEffort() {
      return true;
    }
  }

  private final class FaultInjectingStore implements Store {
    private final Store delegate;

    FaultInjectingStore(Store delegate) {
      this.delegate = delegate;
    }

    @Override
    public WriteTransaction begin() {
      WriteTransaction transaction = delegate.begin();
      return new WriteTransaction() {
        @Override
        public Tables tables() {
          return transaction.tables();
        }

        @Override
        public void commit() {
          if (diskFull) {
            throw new StoreException("the disk is full");
          }
          transaction.commit();
        }

        @Override
        public void rollback() {
          transaction.rollback();
        }
      };
    }

    @Override
    public <T> T read(Function<Tables, T> query) {
      return delegate.read(query);
    }

    @Override
    public void close() {
      delegate.close();
    }
  }
}
