package dev.laneway.store;

import static dev.laneway.store.Samples.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.fakes.TcpRelay;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.api.ClusterTable.Lock;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.api.Store;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.StoredMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes on one PostgreSQL server. The first connects through a TCP relay. */
@Tag("e2e")
final class PostgresClusterTest {
  private static final Lock LOCK = Lock.forSession("s");
  private static final MessageKey MESSAGE = MessageKey.of(Samples.createSource("1"));

  private static PostgresServer server;

  private final String schema = "test-" + UUID.randomUUID();
  private TcpRelay relay;
  private Store firstNode;
  private Store secondNode;

  @BeforeAll
  static void startServer() {
    server = PostgresServer.launch();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void openStores() throws IOException {
    relay = new TcpRelay(server.getPort(), Duration.ZERO);
    firstNode = SqlStore.openPostgres(PostgresServer.formatUrl(relay.getPort()), schema, "one");
    secondNode = SqlStore.openPostgres(server.getUrl(), schema, "two");
  }

  @AfterEach
  void closeStores() throws IOException {
    relay.close();
    firstNode.close();
    secondNode.close();
  }

  private static boolean tryLock(Store node) {
    return Samples.callInTransaction(node, tables -> tables.cluster().tryLock(LOCK));
  }

  /** Violates the primary key of the history table. */
  private static void writeDuplicateEntry(Tables tables) {
    tables.history().append("s", new HistoryItem(1, NOW, new Entry.Reset()));
    tables.history().append("s", new HistoryItem(1, NOW, new Entry.Reset()));
  }

  @Test
  void commit_bufferedWrites_takesOneRoundTrip() {
    // The first use of a statement asks the server for its parameter types.
    Samples.runInTransaction(firstNode, tables -> tables.keyValues().put("s", "k0", "v"));
    long initialRoundTrips = relay.getRoundTripCount();
    Samples.runInTransaction(
        firstNode,
        tables -> IntStream.range(0, 90).forEach(i -> tables.keyValues().put("s", "k" + i, "v")));

    assertThat(relay.getRoundTripCount() - initialRoundTrips).isOne();
    assertThat(
            secondNode.<Map<String, String>>read(
                tables -> tables.keyValues().listWithPrefix("s", "")))
        .hasSize(90);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 40})
  void commit_deferredWriteFails_commitsNothing(int writesAfter) {
    assertThatThrownBy(() ->
            Samples.runInTransaction(
                firstNode,
                tables -> {
                  tables.keyValues().put("s", "before", "v");
                  writeDuplicateEntry(tables);
                  IntStream.range(0, writesAfter)
                      .forEach(i -> tables.keyValues().put("s", "k" + i, "v"));
                }))
        .hasMessageContaining("duplicate key");

    Samples.runInTransaction(
        firstNode, tables -> assertThat(tables.keyValues().listWithPrefix("s", "")).isEmpty());
  }

  /** Stores a message, its history entry, its usage and a reply in each of the sessions. */
  private static void storeTurns(Tables tables, List<String> sessionKeys, String messageId) {
    for (String key : sessionKeys) {
      tables.cluster().prefetchSessionLock(key);
      tables.cluster().prefetchSession(key);
      tables.messages().prefetchInsert(MessageKey.of(Samples.createSource(key + messageId)));
      tables.outbox().prefetchNumbers(1);
      tables.cluster().prefetchLaneQueue("main", 1);
    }
    List<SessionRow> sessions = new ArrayList<>();
    for (String key : sessionKeys) {
      StoredMessage message = Samples.createMessage(key, key + messageId);
      assertThat(tables.cluster().tryLock(Lock.forSession(key))).isTrue();
      sessions.add(tables.sessions().find(key).orElseThrow());
      assertThat(tables.messages().listUnfinished(key)).isEmpty();
      assertThat(tables.cluster().takeRequests(key)).isEmpty();
      assertThat(tables.messages().find(MessageKey.of(message.source()))).isEmpty();
      assertThat(tables.cluster().listLaneQueue("main", 1)).isEmpty();
      long number = tables.messages().insert(message);
      tables.messages().updateState(message.withNumber(number).with(Samples.createAnsweredState()));
      tables.history().append(key, new HistoryItem(number, NOW, new Entry.Reset()));
      tables.outbox().insert(Samples.createChunk(number, key, "reply"));
    }
    sessions.forEach(row -> tables.sessions().update(row, row.epoch()));
    sessionKeys.forEach(key -> tables.outbox().prefetchFirstUnsent(Samples.BOT, key));
    for (String key : sessionKeys) {
      assertThat(tables.outbox().findFirstUnsent(Samples.BOT, key).orElseThrow().address().chat())
          .isEqualTo(key);
      tables.cluster().unlock(Lock.forSession(key));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void commit_prefetchedTurns_takesThreeRoundTrips(int sessionCount) {
    List<String> keys = IntStream.range(0, sessionCount).mapToObj(i -> "s" + i).toList();
    Samples.runInTransaction(
        secondNode,
        tables -> keys.forEach(key -> tables.sessions().insert(Samples.createSession(key, NOW))));
    Samples.runInTransaction(firstNode, tables -> storeTurns(tables, keys.subList(0, 1), "-first"));
    long initialRoundTrips = relay.getRoundTripCount();

    Samples.runInTransaction(firstNode, tables -> storeTurns(tables, keys, "-second"));

    assertThat(relay.getRoundTripCount() - initialRoundTrips).isEqualTo(3);
  }

  @Test
  void prefetch_followedByWrites_returnsWrittenRows() {
    Samples.runInTransaction(
        firstNode,
        tables -> {
          tables.cluster().prefetchSession("s");
          tables.messages().prefetch(MESSAGE);
          tables.keyValues().prefetch("scope", "key");
          tables.keyValues().prefetchWithPrefix("scope", "k");
          assertThat(tables.sessions().find("s")).isEmpty();

          tables.sessions().insert(Samples.createSession("s", NOW));
          tables.messages().insert(Samples.createMessage("s", MESSAGE.id()));
          tables.keyValues().put("scope", "key", "value");

          assertThat(tables.sessions().find("s")).isPresent();
          assertThat(tables.messages().listUnfinished("s")).hasSize(1);
          assertThat(tables.keyValues().listWithPrefix("scope", "k")).containsOnlyKeys("key");
          assertThat(tables.messages().find(MESSAGE)).isPresent();
          tables.keyValues().prefetch("scope", "key");
          assertThat(tables.keyValues().get("scope", "key")).contains("value");
          tables.keyValues().remove("scope", "key");
          assertThat(tables.keyValues().get("scope", "key")).isEmpty();
        });
  }

  @Test
  void prefetchSessionLock_afterPreviousOwnerCommits_seesItsMessageAndAllocatesHigherNumber() {
    Samples.runInTransaction(
        firstNode,
        tables -> {
          tables.messages().prefetchInsert(MESSAGE);
          assertThat(tables.messages().find(MESSAGE)).isEmpty();
          long earlierNumber =
              Samples.callInTransaction(
                  secondNode,
                  other -> other.messages().insert(Samples.createMessage("s", MESSAGE.id())));

          tables.cluster().prefetchSessionLock("s");

          assertThat(tables.cluster().tryLock(LOCK)).isTrue();
          assertThat(tables.messages().find(MESSAGE)).isPresent();
          assertThat(tables.messages().insert(Samples.createMessage("s", "2")))
              .isGreaterThan(earlierNumber);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void prefetchSessionLock_neverClaimed_releasesLock(boolean commits) {
    Store.WriteTransaction transaction = firstNode.begin();
    transaction.tables().cluster().prefetchSessionLock("s");
    transaction.tables().cluster().prefetchSession("s");
    transaction.tables().sessions().find("s");
    assertThat(tryLock(secondNode)).isFalse();

    if (commits) {
      transaction.commit();
    } else {
      transaction.rollback();
    }

    assertThat(tryLock(secondNode)).isTrue();
  }

  @Test
  void commit_afterCaughtFailure_releasesAllUnclaimedLocks() {
    Store.WriteTransaction transaction = firstNode.begin();
    Tables tables = transaction.tables();
    tables.cluster().prefetchSessionLock("s");
    tables.cluster().prefetchSessionLock("t");
    tables.cluster().prefetchSession("s");
    tables.sessions().find("s");
    writeDuplicateEntry(tables);
    assertThatThrownBy(() -> tables.history().listFrom("s", 1)).isInstanceOf(StoreException.class);

    assertThatThrownBy(transaction::commit).isInstanceOf(StoreException.class);
    transaction.rollback();

    Samples.runInTransaction(
        secondNode,
        other -> {
          assertThat(other.cluster().tryLock(LOCK)).isTrue();
          assertThat(other.cluster().tryLock(Lock.forSession("t"))).isTrue();
        });
  }

  @Test
  void rollback_heldLock_keepsIt() {
    Store.WriteTransaction transaction = firstNode.begin();
    transaction.tables().cluster().tryLock(LOCK);
    transaction.rollback();

    assertThat(tryLock(secondNode)).isFalse();
  }

  @Test
  void unlock_failedTransaction_releasesLock() {
    assertThat(tryLock(firstNode)).isTrue();

    assertThatThrownBy(() ->
            Samples.runInTransaction(
                firstNode,
                tables -> {
                  writeDuplicateEntry(tables);
                  tables.cluster().unlock(LOCK);
                }))
        .isInstanceOf(StoreException.class);

    assertThat(tryLock(secondNode)).isTrue();
    assertThat(firstNode.clusterConnection().orElseThrow().getConnectionLossCount()).isZero();
  }

  @Test
  void tryLock_failedBatch_releasesLock() {
    assertThatThrownBy(() ->
            Samples.runInTransaction(
                firstNode,
                tables -> {
                  tables.sessions().update(Samples.createSession("missing", NOW), 1);
                  tables.cluster().tryLock(LOCK);
                }))
        .hasMessageContaining("changed or removed");

    assertThat(tryLock(secondNode)).isTrue();
  }

  @Test
  void connectionLoss_failsWriteAndRetriesRead() {
    Samples.runInTransaction(firstNode, tables -> tables.keyValues().put("s", "k", "v"));
    firstNode.read(tables -> tables.keyValues().get("s", "k"));
    server.executeQuery(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name ="
            + " 'laneway one'");

    assertThat(firstNode.<Optional<String>>read(tables -> tables.keyValues().get("s", "k")))
        .contains("v");
    assertThatThrownBy(() ->
            Samples.runInTransaction(firstNode, tables -> tables.keyValues().put("s", "k", "lost")))
        .hasMessageContaining("cannot be reached");
    assertThat(firstNode.clusterConnection().orElseThrow().getConnectionLossCount()).isOne();
    Samples.runInTransaction(
        firstNode, tables -> assertThat(tables.keyValues().get("s", "k")).contains("v"));
  }

  @Test
  void disconnectStalledNodes_stalledRequest_releasesLocks() {
    assertThat(tryLock(firstNode)).isTrue();
    relay.stallAfterBytes(1000);
    var write =
        CompletableFuture.runAsync(
            () ->
                Samples.runInTransaction(
                    firstNode, tables -> tables.keyValues().put("s", "k", "v".repeat(2000))),
            Thread::startVirtualThread);
    String stalledSql =
        "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND wait_event = 'ClientRead'";
    await().until(() -> !server.executeQuery(stalledSql).isEmpty());
    assertThat(secondNode.<List<String>>read(tables -> tables.cluster().disconnectStalledNodes()))
        .isEmpty();

    try (Store zeroTimeoutNode =
        SqlStore.open(new PostgresDatabase(server.getUrl(), schema, "", Duration.ZERO))) {
      assertThat(
              zeroTimeoutNode.<List<String>>read(
                  tables -> tables.cluster().disconnectStalledNodes()))
          .containsExactly("one");
    }

    assertThat(write).failsWithin(Duration.ofSeconds(10));
    await().until(() -> tryLock(secondNode));
  }

  /** Enqueues sessions whose sender is the first character of their key. */
  private static void enqueueSessions(Store node, String... keys) {
    Samples.runInTransaction(
        node,
        tables -> {
          for (String key : keys) {
            tables.cluster().enqueueSession(key, "main", key.substring(0, 1), false);
          }
        });
  }

  private List<String> listMainQueue() {
    return secondNode.read(tables -> tables.cluster().listLaneQueue("main", 1000)).stream()
        .map(ClusterTable.LaneEntry::sessionKey)
        .toList();
  }

  private String takeNextSession() {
    String key = listMainQueue().getFirst();
    Samples.runInTransaction(secondNode, tables -> tables.cluster().dequeueSession(key));
    return key;
  }

  @Test
  void listLaneQueue_severalSenders_alternatesBetweenThem() {
    enqueueSessions(firstNode, "a1", "a2", "a3");
    enqueueSessions(secondNode, "b1", "b2", "c1", "a1");

    assertThat(listMainQueue()).containsExactly("a1", "b1", "c1", "a2", "b2", "a3");
  }

  @Test
  void withdrawSession_senderHasLaterEntries_keepsItsTurn() {
    enqueueSessions(firstNode, "a1", "a2", "a3", "b1", "b2", "b3");

    Samples.runInTransaction(secondNode, tables -> tables.cluster().withdrawSession("b1"));

    assertThat(listMainQueue()).containsExactly("a1", "b2", "a2", "b3", "a3");
  }

  @Test
  void enqueueSession_otherSender_leavesTurnToPreviousSender() {
    enqueueSessions(firstNode, "a1", "a2", "b1", "b2");

    Samples.runInTransaction(
        secondNode, tables -> tables.cluster().enqueueSession("b1", "main", "a", false));

    assertThat(listMainQueue()).containsExactly("a1", "b2", "a2", "b1");
  }

  @Test
  void enqueueSession_pinsQueuedSession_keepsPosition() {
    enqueueSessions(firstNode, "a1", "b1");

    Samples.runInTransaction(
        secondNode, tables -> tables.cluster().enqueueSession("a1", "main", "a", true));

    List<ClusterTable.LaneEntry> entries =
        firstNode.read(tables -> tables.cluster().listLaneQueue("main", 2));
    assertThat(entries)
        .containsExactly(
            new ClusterTable.LaneEntry("a1", true), new ClusterTable.LaneEntry("b1", false));
  }

  @Test
  void enqueueSession_randomHistory_firstRunFollowsAtMostOneOfEachSender() {
    var random = new Random(1);
    for (int i = 0; i < 300; i++) {
      List<String> queued = listMainQueue();
      if (!queued.isEmpty() && random.nextBoolean()) {
        takeNextSession();
        continue;
      }
      String sender = Character.toString(random.nextBoolean() ? 'a' : 'a' + random.nextInt(8));
      enqueueSessions(firstNode, sender + i);
      List<String> ahead =
          listMainQueue().stream().takeWhile(Predicate.not((sender + i)::equals)).toList();
      List<String> sameSender = queued.stream().filter(key -> key.startsWith(sender)).toList();
      assertThat(ahead).filteredOn(key -> key.startsWith(sender)).isEqualTo(sameSender);
      if (sameSender.isEmpty()) {
        assertThat(ahead).map(key -> key.charAt(0)).doesNotHaveDuplicates();
      }
    }
  }

  @Test
  void enqueueSession_continuousNewSenders_doesNotStarveBacklog() {
    enqueueSessions(firstNode, "a1", "a2", "a3");
    List<String> taken = new ArrayList<>();
    for (char sender = 'b'; sender < 'j'; sender++) {
      enqueueSessions(firstNode, sender + "1");
      taken.add(takeNextSession());
    }

    assertThat(taken).containsSubsequence("a1", "a2", "a3");
  }

  @Test
  void enqueueSession_concurrentWithQueueBecomingEmpty_isNotOvertakenLater() {
    enqueueSessions(firstNode, "a1");
    Samples.runInTransaction(
        secondNode,
        tables ->
            IntStream.range(0, 50)
                .forEach(i -> tables.cluster().enqueueSession("other" + i, "other", "x", false)));
    Samples.runInTransaction(
        firstNode,
        tables -> {
          tables.cluster().enqueueSession("a2", "main", "a", false);
          assertThat(tables.cluster().listLaneQueue("main", 2)).hasSize(2);
          takeNextSession();
          enqueueSessions(secondNode, "b1");
        });
    enqueueSessions(firstNode, "a3", "c1");

    assertThat(listMainQueue()).containsExactly("a2", "b1", "a3", "c1");
  }

  @Test
  void listLaneQueue_longQueue_readsIndexWithoutSorting() {
    enqueueSessions(
        secondNode, IntStream.range(0, 1000).mapToObj(i -> "a" + i).toArray(String[]::new));
    String query =
        PostgresClusterTable.LIST_LANE_QUEUE.replace(":lane", "'main'").replace(":limit", "17");

    assertThat(
            server.executeQuery(
                "SET search_path TO \"%s\"; ANALYZE lane_queue; EXPLAIN %s"
                    .formatted(schema, query)))
        .anyMatch(line -> line.contains("Index Scan using lane_queue_by_lane"))
        .noneMatch(line -> line.contains("Sort"));
  }
}
