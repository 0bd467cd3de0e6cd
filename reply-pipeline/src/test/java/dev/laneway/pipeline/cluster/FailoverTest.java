package dev.laneway.pipeline.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.fakes.PostgresServer;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.loop.GroupCommitLoop;
import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.store.api.ClusterTable.Lock;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.api.SessionRow;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.Role;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How accounts and permits move between two nodes. The first node initially owns the account. */
@Tag("e2e")
final class FailoverTest {
  private static PostgresServer database;

  private final String schema = "test-" + UUID.randomUUID();
  private final FakeChatPlugin platform = new FakeChatPlugin();
  private ManuallySteppedNode firstNode;
  private ManuallySteppedNode secondNode;

  @BeforeAll
  static void startDatabase() {
    database = PostgresServer.launch();
  }

  @AfterAll
  static void stopDatabase() {
    database.close();
  }

  @BeforeEach
  void startNodes() throws IOException {
    firstNode = new ManuallySteppedNode(database, schema, platform);
    secondNode = new ManuallySteppedNode(database, schema, platform);
  }

  @AfterEach
  void stopNodes() throws IOException {
    firstNode.close();
    secondNode.close();
  }

  private void createUnsentAnswer() {
    platform.failure = new Failure.Unavailable();
    firstNode.receiveMessage("ann", "/whoami");
    platform.failure = null;
  }

  private void advanceUntilSent(ManuallySteppedNode node) {
    await()
        .pollInSameThread()
        .until(() -> {
          node.advancePollInterval();
          return !platform.sent.isEmpty();
        });
  }

  @Test
  void failover_cleanShutdown_sendsWithoutRepeatFlag() throws IOException {
    createUnsentAnswer();
    firstNode.pipeline.close();
    firstNode.close();

    advanceUntilSent(secondNode);

    assertThat(platform.sent).extracting(Envelope::repeat).containsExactly(false);
  }

  @Test
  void failover_crash_sendsOnOpenChannel() throws IOException {
    createUnsentAnswer();
    firstNode.close();

    advanceUntilSent(secondNode);

    assertThat(platform.callsOnClosedChannels).isZero();
    assertThat(platform.sent).extracting(Envelope::repeat).containsExactly(true);
  }

  @Test
  void reconnect_sendInFlight_sendsOnce() {
    platform.duringNextSend =
        () -> {
          firstNode.connectAccount();
          firstNode.runLoopUntilIdle();
        };
    firstNode.receiveMessage("ann", "/whoami");
    IntStream.range(0, 10).forEach(_ -> firstNode.advancePollInterval());

    assertThat(platform.sent).hasSize(1);
  }

  @Test
  void disconnect_sendInFlight_releasesAccountAfterCommit() {
    platform.duringNextSend =
        () -> {
          firstNode.accounts.disconnect(ManuallySteppedNode.ACCOUNT);
          firstNode.advancePollInterval();
          secondNode.advancePollInterval();
        };
    firstNode.receiveMessage("ann", "/whoami");
    firstNode.advancePollInterval();
    secondNode.advancePollInterval();
    secondNode.receiveMessage("bob", "/whoami");

    assertThat(platform.sent)
        .extracting(envelope -> envelope.address().chat())
        .containsExactly("ann", "bob");
  }

  @Test
  void poll_rateLimitedBacklog_addsNoRoundTrips() {
    platform.failure = new Failure.RateLimited(Duration.ofHours(1), true);
    IntStream.range(0, 30).forEach(i -> firstNode.receiveMessage("person" + i, "/whoami"));
    firstNode.advancePollInterval();

    long initialRoundTrips = firstNode.network.getRoundTripCount();
    firstNode.advancePollInterval();

    assertThat(firstNode.network.getRoundTripCount() - initialRoundTrips).isLessThan(15);
  }

  @Test
  void stop_onOtherNode_discardsUnsentAnswer() {
    firstNode.receiveMessage("ann", "question");
    platform.failure = new Failure.Unavailable();
    firstNode.runs.getFirst().commitAnswer("answer", TokenUsage.NONE);
    firstNode.runUntilIdle();
    secondNode.receiveMessage("ann", "/stop");
    String query = "SELECT body FROM \"%s\".outbox WHERE ".formatted(schema);
    await()
        .pollInSameThread()
        .until(() -> {
          firstNode.advancePollInterval();
          secondNode.advancePollInterval();
          return !database.executeQuery(query + "discarded = 1").isEmpty();
        });
    platform.failure = null;
    advanceUntilSent(firstNode);

    assertThat(database.executeQuery(query + "state = 'sent'"))
        .containsExactly("Discarded 1 unsent answer part.");
  }

  @Test
  void stop_activeRun_grantsPermitToNextSession() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");
    firstNode.receiveMessage("ann", "/stop");
    firstNode.runs.getFirst().reportEnd(null);
    firstNode.runUntilIdle();

    assertThat(firstNode.runs)
        .extracting(run -> run.context().prompt().getFirst().text())
        .containsExactly("first", "second");
  }

  /**
   * Writes are sent in batches, so for one of these counts the failure surfaces in the unlock call.
   */
  @Test
  void releaseSession_rolledBack_locksAgainForNextRun() {
    GroupCommitLoop loop = firstNode.loop;
    firstNode.receiveMessage("ann", "first");
    Lock lock = Lock.forSession(firstNode.runs.getFirst().context().session().key());
    for (int writeCount = 0; writeCount < 16; writeCount++) {
      IntStream padding = IntStream.range(0, writeCount);
      firstNode.runs.getLast().reportEnd(null);
      firstNode.runOnce();
      loop.post(transaction -> {
        transaction.tables().sessions().update(SessionRow.empty("missing"), 1);
        padding.forEach(_ -> transaction.tables().keyValues().put("scope", "key", "value"));
      });
      firstNode.runOnce();
      firstNode.receiveMessage("ann", "after " + writeCount);

      var acquired =
          secondNode.loop.call(transaction -> transaction.tables().cluster().tryLock(lock));
      secondNode.runLoopUntilIdle();
      assertThat(firstNode.runs).hasSize(writeCount + 2);
      assertThat(acquired).as("after %d writes", writeCount).isCompletedWithValue(false);
    }
  }

  /** After each deadlock, the other node polls for orphaned sessions first. */
  @Test
  void commitAnswer_deadlocks_countNoAttempt() {
    firstNode.receiveMessage("ann", "question");
    for (int round = 0; round < 3; round++) {
      ManuallySteppedNode victim = firstNode.runs.isEmpty() ? secondNode : firstNode;
      CompletableFuture<Boolean> rolledBack =
          victim.runs.removeFirst().commitAnswer("lost", TokenUsage.NONE);
      victim.loop.post(this::causeDeadlock);
      victim.runLoopUntilIdle();
      assertThat(rolledBack.exceptionNow()).hasMessageContaining("deadlock detected");

      (victim.equals(firstNode) ? secondNode : firstNode).advancePollInterval();
      IntStream.range(0, 3).forEach(_ -> victim.advancePollInterval());
      assertThat(firstNode.runs.size() + secondNode.runs.size())
          .as("runs after round %d", round)
          .isOne();
    }
    ManuallySteppedNode last = firstNode.runs.isEmpty() ? secondNode : firstNode;
    last.runs.getFirst().commitAnswer("answer", TokenUsage.NONE);
    last.runLoopUntilIdle();
    advanceUntilSent(firstNode);

    assertThat(database.executeQuery("SELECT outcome FROM \"%s\".messages".formatted(schema)))
        .containsExactly("answered");
    assertThat(platform.sent).hasSize(1);
  }

  /**
   * A competing transaction locks two rows in the opposite order, and {@code transaction} detects
   * the deadlock.
   */
  private void causeDeadlock(Transaction transaction) {
    KeyValueTable values = transaction.tables().keyValues();
    values.put("test", "a", "");
    // The query flushes the batched write.
    assertThat(values.get("test", "a")).isPresent();
    String competingSql =
        """
        BEGIN; SET deadlock_timeout TO '1h';
        INSERT INTO "%s".key_values (scope, name, content) VALUES ('test', 'b', ''), ('test', 'a', '');
        ROLLBACK\
        """
            .formatted(schema);
    CompletableFuture<?> competingTransaction =
        CompletableFuture.runAsync(
            () -> database.executeQuery(competingSql), Thread::startVirtualThread);
    transaction.onRollback(_ -> competingTransaction.join());
    await()
        .until(() -> !database.executeQuery("SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
    values.put("test", "b", "");
  }

  @Test
  void receive_oversizedKey_failsNoTransaction() {
    var random = new java.util.Random(1);
    String loneSurrogates = new String(random.ints(450, 0xD800, 0xDC00).toArray(), 0, 450);

    firstNode.receiveMessage(loneSurrogates, loneSurrogates);

    assertThat(firstNode.loop.getLastFailure()).isEmpty();
  }

  private static String getPrompt(AsyncAgentRun run) {
    return run.context().prompt().getFirst().text();
  }

  private static void answerLatestRun(ManuallySteppedNode node) {
    node.runs.getLast().commitAnswer("answer", TokenUsage.NONE);
    node.runUntilIdle();
  }

  private List<String> queryRows(String sql) {
    return database.executeQuery("SET search_path TO \"%s\"; %s".formatted(schema, sql));
  }

  private static void advanceUntilRunning(ManuallySteppedNode node) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> {
          node.advancePollInterval();
          return node.runs.stream().anyMatch(run -> !run.isAborted());
        });
  }

  @Test
  void takeSession_floodingSender_runsOtherSenderSecond() {
    IntStream.range(0, 5)
        .forEach(i -> firstNode.receiveGroupMessage("group" + i, "ann", "flood" + i));
    firstNode.receiveMessage("bob", "hello");

    advanceUntilRunning(secondNode);
    answerLatestRun(secondNode);
    answerLatestRun(secondNode);

    assertThat(secondNode.runs)
        .map(FailoverTest::getPrompt)
        .containsExactly("flood1", "hello", "flood2");
  }

  @Test
  void start_floodInSharedQueue_takesSessionsInRotation() throws IOException {
    secondNode.close();
    IntStream.range(0, 4)
        .forEach(i -> firstNode.receiveGroupMessage("group" + i, "ann", "flood" + i));
    firstNode.receiveMessage("bob", "hello");
    answerLatestRun(firstNode);

    secondNode = new ManuallySteppedNode(database, schema, platform);
    advanceUntilRunning(secondNode);

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("hello");
  }

  @Test
  void submitPrompt_forwardedToSessionWithoutRow_runsAfterCrash() throws IOException {
    String sessionKey = "agent:main:cron:job";
    firstNode.receiveMessage("ann", "first");
    firstNode.loop.post(
        transaction -> transaction.tables().cluster().tryLock(Lock.forSession(sessionKey)));
    firstNode.runLoopUntilIdle();
    var source =
        new MessageSource(
            ManuallySteppedNode.ACCOUNT,
            Address.of("ann"),
            "job",
            "cron:job",
            "Job",
            Role.MEMBER,
            false);
    secondNode.loop.post(transaction ->
        secondNode.sessionControl.submitPrompt(
            transaction,
            new AdmittedMessage(sessionKey, source, MessageContent.of("job")),
            ExecutionOptions.Kind.BACKGROUND,
            List.of("main"),
            ""));
    secondNode.runLoopUntilIdle();
    firstNode.advancePollInterval();
    assertThat(queryRows("SELECT session_key FROM forwarded_requests")).isEmpty();

    firstNode.close();

    advanceUntilRunning(secondNode);
    answerLatestRun(secondNode);
    await()
        .pollInSameThread()
        .until(() -> {
          secondNode.advancePollInterval();
          return secondNode.runs.size() == 2;
        });
    assertThat(secondNode.runs)
        .map(FailoverTest::getPrompt)
        .containsExactlyInAnyOrder("first", "job");
  }

  @Test
  void releasePermit_arrivalInSameTransaction_prefersSharedQueue() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");

    firstNode.submitMessage("cat", "third");
    answerLatestRun(firstNode);
    answerLatestRun(firstNode);

    assertThat(firstNode.runs)
        .map(FailoverTest::getPrompt)
        .containsExactly("first", "second", "third");
  }

  @Test
  void receive_freePermitAndWaitingSession_runsWaitingSessionFirst() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");

    secondNode.receiveMessage("cat", "third");
    answerLatestRun(secondNode);

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("second", "third");
  }

  @Test
  void receive_requestLoadsQueuedSession_keepsItsPosition() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");
    firstNode.receiveMessage("cat", "third");
    firstNode.receiveMessage("dan", "fourth");

    secondNode.receiveMessage("cat", "more");
    answerLatestRun(secondNode);

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("second", "third");
  }

  @Test
  void takeSession_headLockedByStalledNode_skipsItAfterTimeout() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");
    Lock lock = Lock.forSession(queryRows("SELECT session_key FROM lane_queue").getLast());
    firstNode.loop.post(transaction -> transaction.tables().cluster().tryLock(lock));
    firstNode.runLoopUntilIdle();

    secondNode.receiveMessage("cat", "third");
    secondNode.advancePollInterval();
    assertThat(secondNode.runs).isEmpty();
    secondNode.advancePollInterval();

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("third");
  }

  @Test
  void receive_queuedSessionStartsOrStops_removesQueueEntry() {
    firstNode.receiveMessage("ann", "first");
    firstNode.receiveMessage("bob", "second");
    firstNode.receiveMessage("cat", "third");

    firstNode.receiveMessage("cat", "/stop");
    assertThat(queryRows("SELECT sender FROM lane_queue")).containsExactly("chat:bob");
    secondNode.receiveMessage("bob", "more");

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("second");
    assertThat(queryRows("SELECT sender FROM lane_queue")).isEmpty();
  }

  @Test
  void resume_suspendedRunInFullLane_keepsRetryStateOnItsNode() {
    firstNode.receiveMessage("ann", "first");
    AsyncAgentRun failed = firstNode.runs.getFirst();
    try (ProviderCall call = failed.tryBeginProviderCall("provider").orElseThrow()) {
      call.reportTransientFailure("503", Duration.ZERO);
    }
    failed.reportEnd(new ProviderUnavailableException("unavailable", "503"));
    firstNode.runUntilIdle();
    firstNode.receiveMessage("bob", "second");

    IntStream.range(0, 20).forEach(_ -> firstNode.advancePollInterval());
    secondNode.advancePollInterval();
    assertThat(secondNode.runs).isEmpty();
    secondNode.receiveMessage("cat", "third");
    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("third");
    answerLatestRun(firstNode);

    assertThat(firstNode.runs)
        .map(FailoverTest::getPrompt)
        .containsExactly("first", "second", "first");
  }

  @Test
  void failover_suspendedRun_resumesWithoutAttempt() throws IOException {
    firstNode.receiveMessage("ann", "first");
    firstNode.runs.getFirst().reportEnd(new ProviderUnavailableException("unavailable", "503"));
    firstNode.runUntilIdle();
    firstNode.close();

    advanceUntilRunning(secondNode);

    assertThat(queryRows("SELECT attempt_count FROM messages")).containsExactly("1");
  }

  @Test
  void failover_crashSuspectAndFullLane_keepsRecoveryPermitUntilItRuns() throws IOException {
    firstNode.receiveMessage("ann", "suspect");
    secondNode.receiveMessage("bob", "running");
    queryRows("UPDATE messages SET attempt_count = 2 WHERE id = 1");
    firstNode.close();
    await()
        .pollInSameThread()
        .until(() -> {
          secondNode.advancePollInterval();
          return queryRows("SELECT phase FROM messages WHERE id = 1").contains("queued");
        });
    assertThat(queryRows("SELECT lane FROM lane_queue WHERE is_pinned = 1"))
        .containsExactly("main");

    answerLatestRun(secondNode);

    assertThat(secondNode.runs).map(FailoverTest::getPrompt).containsExactly("running", "suspect");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void run_repeatedConnectionLoss_countsNoAttempt(boolean restartsServer, boolean changesNode) {
    firstNode.receiveMessage("ann", "question");
    ManuallySteppedNode owner = firstNode;
    for (int round = 0; round < 3; round++) {
      ManuallySteppedNode previous = owner;
      if (restartsServer) {
        database.stop();
        database.start();
      } else {
        terminateOwnerConnection();
      }
      if (changesNode) {
        owner = owner.equals(firstNode) ? secondNode : firstNode;
      } else {
        owner.advancePollInterval();
      }
      advanceUntilRunning(owner);
      if (restartsServer) {
        assertThat(queryRows("SELECT attempt_count FROM messages")).containsExactly("1");
      }
      IntStream.range(0, 3).forEach(_ -> previous.advancePollInterval());
      owner.advancePollInterval();
      assertThat(queryRows("SELECT attempt_count FROM messages")).containsExactly("1");
    }
    answerLatestRun(owner);

    assertThat(queryRows("SELECT outcome FROM messages")).containsExactly("answered");
  }

  private void terminateOwnerConnection() {
    queryRows(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' AND"
            + " ((classid::bigint << 32) | objid::bigint) IN (SELECT hashtextextended('%s/session/' || session_key, 0) FROM messages)"
                .formatted(schema));
  }

  /** Interrupts a message's last attempt on the first node, and lets the second node take over. */
  private void interruptLastAttempt() {
    firstNode.receiveMessage("ann", "question");
    queryRows("UPDATE messages SET attempt_count = 3");
    terminateOwnerConnection();
    IntStream.range(0, 20).forEach(_ -> secondNode.advancePollInterval());
    assertThat(queryRows("SELECT phase FROM messages")).containsExactly("queued");
    assertThat(secondNode.runs).isEmpty();
  }

  @Test
  void failover_connectionLostInLastAttempt_runsAgainAfterRefund() {
    interruptLastAttempt();

    IntStream.range(0, 3).forEach(_ -> firstNode.advancePollInterval());
    advanceUntilRunning(secondNode);
    answerLatestRun(secondNode);

    assertThat(queryRows("SELECT outcome FROM messages")).containsExactly("answered");
  }

  @Test
  void failover_lastAttemptNeverRefunded_failsMessage() {
    interruptLastAttempt();

    IntStream.range(0, 15).forEach(_ -> secondNode.advancePollInterval());

    assertThat(queryRows("SELECT outcome FROM messages")).containsExactly("failed");
    assertThat(secondNode.runs).isEmpty();
  }

  @Test
  void failover_crash_countsAttempt() throws IOException {
    firstNode.receiveMessage("ann", "question");
    firstNode.close();

    advanceUntilRunning(secondNode);

    assertThat(queryRows("SELECT attempt_count FROM messages")).containsExactly("2");
  }

  @Test
  void publishRemoteEvent_retryAfterReplayedEnd_publishesSecondEnd() {
    MessageStatus status = createUnfinishedStatus();
    var ended = new SessionEvent.MessageEnded(status, null);
    List<SessionEvent> published = new CopyOnWriteArrayList<>();
    secondNode.events.subscribe(published::add);

    publishOnSecondNode(new SessionEvent.MessageChanged(status));
    secondNode.remoteMessages.replayEnd(ended);
    publishOnSecondNode(new SessionEvent.MessageChanged(status));
    publishOnSecondNode(ended);

    assertThat(published).filteredOn(ended::equals).hasSize(2);
  }

  @Test
  void publishRemoteEvent_delayedPastReplayedEnd_isDropped() {
    MessageStatus status = createUnfinishedStatus();
    var ended = new SessionEvent.MessageEnded(status, null);
    publishOnSecondNode(new SessionEvent.MessageChanged(status));
    secondNode.remoteMessages.replayEnd(ended);
    List<SessionEvent> published = new CopyOnWriteArrayList<>();
    secondNode.events.subscribe(published::add);
    var delta = new SessionEvent.Delta(status.sessionKey(), status.id(), 0, "late");

    publishOnSecondNode(delta);
    publishOnSecondNode(ended);

    assertThat(published).doesNotContain(delta, ended);
  }

  /** Changes the stored message's id, so that its real notifications cannot affect the test. */
  private MessageStatus createUnfinishedStatus() {
    firstNode.receiveMessage("ann", "question");
    MessageStatus stored = firstNode.runs.getFirst().context().message().toStatus();
    return new MessageStatus(
        stored.number(),
        stored.sessionKey(),
        stored.channel(),
        "other-id",
        stored.senderId(),
        stored.senderName(),
        stored.text(),
        stored.receivedAt(),
        stored.mode(),
        stored.phase(),
        stored.outcome(),
        stored.reason(),
        stored.notice());
  }

  private void publishOnSecondNode(SessionEvent event) {
    secondNode.loop.post(
        transaction -> secondNode.remoteMessages.publishRemoteEvent(transaction, event));
    secondNode.runLoopUntilIdle();
  }
}
