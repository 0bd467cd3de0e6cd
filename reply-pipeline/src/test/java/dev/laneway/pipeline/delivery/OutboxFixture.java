package dev.laneway.pipeline.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.AllowlistIds;
import dev.laneway.pipeline.account.ChannelTraits;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.account.StreamingLimits;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.api.settings.AgentDefinition;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.loop.TransactionHooks;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.store.SqlStore;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.PreviewTable;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An outbox on a SQLite file, with a loop and an executor that the test drives. */
final class OutboxFixture implements AutoCloseable {
  static final AccountId ACCOUNT = new AccountId("fake", "default");
  static final long MESSAGE_NUMBER = 7;
  private static final PipelineSettings SETTINGS =
      PipelineSettings.of(new AgentDefinition(_ -> {}, List.of(), null));

  /** The simulated time since the fixture was created. */
  long nowMillis;

  final FakePlatform platform = new FakePlatform(() -> nowMillis);
  final AccountHealth health = new AccountHealth(ACCOUNT, InstantSource.fixed(Instant.EPOCH));
  final AccountRegistry accounts = new AccountRegistry();
  final Deque<Runnable> pendingCalls = new ArrayDeque<>();
  final Path database;
  final Store store;
  BooleanSupplier commitFails = () -> false;
  GroupCommitLoop loop;
  Outbox outbox;

  OutboxFixture(Path directory) {
    database = directory.resolve("laneway.db");
    store = SqlStore.openSqlite(database);
    connect(Streaming.PARTIAL, ReplyToMode.OFF, null, true);
    restart();
  }

  void connect(
      Streaming streaming, ReplyToMode replyToMode, @Nullable Integer chunkLimit, boolean pacing) {
    AccountConfig config =
        new AccountConfig(
            true,
            AccountConfig.DmPolicy.PAIRING,
            List.of(),
            AccountConfig.GroupPolicy.OPEN,
            List.of(),
            true,
            false,
            streaming,
            replyToMode,
            chunkLimit,
            20,
            pacing,
            null);
    accounts.put(
        new ConnectedAccount(
            ACCOUNT,
            null,
            platform,
            health,
            config,
            Map.of(),
            new ChannelTraits(
                "chat",
                RoomLayout.flat("groups"),
                Optional.empty(),
                false,
                Optional.of(platform.capabilities()),
                Optional.of(platform.accountRate()),
                StreamingLimits.read(platform),
                Duration.ZERO,
                false),
            new AllowlistIds(Map.of())));
  }

  /** Discards all in-memory state, as a crash does, and recovers from the database. */
  void restart() {
    pendingCalls.clear();
    Instant start = Instant.parse("2027-01-02T10:00:00Z");
    // The monotonic clock starts at a negative value, because its origin is arbitrary.
    loop =
        new GroupCommitLoop(
            new FailingStore(), () -> start.plusMillis(nowMillis), () -> nowMillis - 5_000);
    outbox =
        new Outbox(loop, store, accounts, pendingCalls::add, AccountOwnership.ALL, () -> SETTINGS);
    runTransaction(outbox::recover);
  }

  static DeliveryTarget createTarget(String chat) {
    MessageSource source =
        new MessageSource(
            ACCOUNT, new Address(chat, "topic"), "asked", "fake:1", "Ada", Role.MEMBER, false);
    return new DeliveryTarget("session", MESSAGE_NUMBER, source, true);
  }

  /** Runs {@code task} and all resulting transactions, but no platform call. */
  void runTransaction(Consumer<Transaction> task) {
    loop.post(task);
    runLoopUntilIdle();
  }

  <T> T callInTransaction(Function<Transaction, T> task) {
    CompletableFuture<T> result = loop.call(task);
    runLoopUntilIdle();
    return result.resultNow();
  }

  void runLoopUntilIdle() {
    for (int transactionCount = 0; loop.runOnce(TransactionHooks.NONE); transactionCount++) {
      assertThat(transactionCount).as("consecutive transactions").isLessThan(10_000);
    }
  }

  /** Stores a reply that is already rendered, as a run does. */
  void enqueue(String chat, String markdown) {
    runTransaction(outbox.openStream(createTarget(chat)).render(markdown, List.of())::send);
  }

  void send(String chat, String markdown) {
    enqueue(chat, markdown);
    advanceTime(0);
  }

  /**
   * Advances the clock by {@code millis}, running due timers and platform calls. Calls take no
   * simulated time.
   */
  void advanceTime(long millis) {
    long end = nowMillis + millis;
    for (int iteration = 0; iteration < 100_000; iteration++) {
      runLoopUntilIdle();
      if (!pendingCalls.isEmpty()) {
        while (!pendingCalls.isEmpty()) {
          pendingCalls.remove().run();
        }
      } else if (nowMillis < end) {
        nowMillis += Math.min(end - nowMillis, loop.getMillisUntilWork());
      } else {
        return;
      }
    }
    throw new AssertionError("the outbox is not idle after 100000 iterations");
  }

  List<OutboxRow> listRows() {
    return store.read(tables -> tables.outbox().listForMessage(MESSAGE_NUMBER));
  }

  List<OutboxRow.State> listStates() {
    return listRows().stream().map(row -> row.status().state()).toList();
  }

  /** Advances past every backoff, and asserts that no chat state, timer or preview row remains. */
  void assertDrains() {
    advanceTime(Duration.ofHours(1).toMillis());
    assertThat(outbox.getActiveChatCount()).isZero();
    assertThat(loop.getMillisUntilWork()).isEqualTo(Long.MAX_VALUE);
    List<PreviewTable.Row> previews = store.read(tables -> tables.previews().listAll());
    assertThat(previews).isEmpty();
  }

  @Override
  public void close() {
    store.close();
  }

  private final class FailingStore implements Store, Store.WriteTransaction {
    private WriteTransaction openTransaction;

    @Override
    public WriteTransaction begin() {
      openTransaction = store.begin();
      return this;
    }

    @Override
    public Tables tables() {
      return openTransaction.tables();
    }

    @Override
    public void commit() {
      if (commitFails.getAsBoolean()) {
        throw new StoreException("the disk is full");
      }
      openTransaction.commit();
    }

    @Override
    public void rollback() {
      openTransaction.rollback();
    }

    @Override
    public <T> T read(Function<Tables, T> query) {
      return store.read(query);
    }

    @Override
    public void close() {}
  }
}
