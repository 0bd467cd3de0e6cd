package dev.laneway.pipeline.delivery;

import static dev.laneway.pipeline.delivery.OutboxFixture.ACCOUNT;
import static dev.laneway.pipeline.delivery.OutboxFixture.createTarget;
import static dev.laneway.store.api.OutboxRow.State.PENDING;
import static dev.laneway.store.api.OutboxRow.State.SENT;
import static dev.laneway.store.api.OutboxRow.State.UNCERTAIN;
import static dev.laneway.store.api.OutboxRow.State.UNDELIVERABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.api.OutboxControl;
import dev.laneway.pipeline.api.settings.AccountConfig.ReplyToMode;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.pipeline.delivery.FakePlatform.Call;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxTable.ChatKey;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OutboxTest extends OutboxTestBase {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private OutboxRow.Status getFirstStatus() {
    return fixture.listRows().getFirst().status();
  }

  @Test
  void send_waitsForCommitOfPreviousResult() {
    fixture.enqueue("a", "one|two");
    fixture.commitFails = () -> true;
    fixture.advanceTime(10_000);
    assertThat(platform.listCallLog()).containsExactly("send one");
    assertThat(fixture.outbox.isDrained()).isFalse();

    fixture.commitFails = () -> false;
    fixture.advanceTime(500);
    assertThat(platform.listCallLog()).containsExactly("send one", "send two");
    assertThat(fixture.listStates()).containsExactly(SENT, SENT);
    assertThat(getFirstStatus().platformId()).isEqualTo("m1");
    assertThat(fixture.outbox.isDrained()).isTrue();
  }

  @Test
  void send_rolledBack_sendsNothing() {
    fixture.commitFails = () -> true;
    fixture.send("a", "undone");
    fixture.commitFails = () -> false;
    fixture.send("a", "stored");
    assertThat(platform.listCallLog()).containsExactly("send stored");
  }

  @Test
  void blockedCall_doesNotBlockOtherChats() {
    fixture.enqueue("a", "one|two");
    Runnable blockedCall = fixture.pendingCalls.remove();
    fixture.send("b", "other");
    assertThat(platform.listCallLog()).containsExactly("send other");
    assertThat(
            fixture.<OutboxControl.Result>callInTransaction(
                transaction -> fixture.outbox.discard(transaction, 1)))
        .isEqualTo(OutboxControl.Result.IN_FLIGHT);
    blockedCall.run();
  }

  @Test
  void badFormat_resendsOnlyThatChunkAsPlainText() {
    platform.failOnce("send", new Failure.BadFormat());
    fixture.send("a", "one|two");
    assertThat(platform.listVisibleTexts("a")).containsExactly("plain one", "two");
  }

  @Test
  void rejectionOrException_failsOnlyThatChunk() {
    platform.faultInjector =
        call ->
            switch (call.text()) {
              case "one" -> new Failure.Rejected();
              case "two" -> throw new IllegalStateException("token 123");
              default -> null;
            };
    fixture.send("a", "one|two|three");
    assertThat(fixture.listStates()).containsExactly(UNDELIVERABLE, UNDELIVERABLE, SENT);
    assertThat(fixture.listRows().get(1).status().lastError())
        .contains("IllegalStateException")
        .doesNotContain("123");
    assertThat(platform.calls).extracting(Call::address).containsOnly(new Address("a", "topic"));
  }

  @Test
  void unknownResult_isRecordedAndRetriedWithSameKey() {
    platform.failOnce("send", new Failure.Uncertain());
    fixture.send("a", "one|two");
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN, PENDING);

    fixture.advanceTime(1000);
    List<Envelope> envelopes = platform.calls.stream().map(Call::envelope).toList();
    assertThat(envelopes).extracting(Envelope::repeat).containsExactly(false, true, false);
    assertThat(envelopes.get(1).idempotencyKey())
        .isEqualTo(envelopes.get(0).idempotencyKey())
        .isNotEqualTo(envelopes.get(2).idempotencyKey());
    assertThat(fixture.listRows())
        .extracting(row -> row.status().unknownResultCount())
        .containsExactly(1, 0);
  }

  @Test
  void unknownResult_duringOutage_isRetriedUntilRecovery() {
    platform.deduplicates = true;
    platform.faultInjector = _ -> new Failure.Uncertain();
    fixture.health.failing("HTTP 502", "");
    fixture.send("a", "one|two");
    fixture.advanceTime(Duration.ofHours(1).toMillis());
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN, PENDING);

    platform.faultInjector = _ -> null;
    fixture.health.alive();
    fixture.advanceTime(30_000);

    assertThat(fixture.listStates()).containsExactly(SENT, SENT);
    assertThat(platform.listVisibleTexts("a")).containsExactly("one", "two");
  }

  @Test
  void recover_retriedAfterQueueReload_marksHeadRowBeforeSending() {
    fixture.enqueue("a", "one");
    fixture.commitFails = () -> true;
    fixture.restart();
    fixture.runTransaction(
        transaction -> fixture.outbox.reloadQueue(transaction, new ChatKey(ACCOUNT, "a")));
    // Each failed retry rotates the pending tasks.
    fixture.advanceTime(1000);
    fixture.commitFails = () -> false;

    fixture.advanceTime(500);

    assertThat(platform.calls).extracting(call -> call.envelope().repeat()).containsExactly(true);
    assertThat(getFirstStatus().unknownResultCount()).isEqualTo(1);
  }

  @Test
  void crash_resendsOnlyInFlightChunk() {
    platform.deduplicates = true;
    fixture.enqueue("a", "one|two|three");
    fixture.pendingCalls.remove().run();
    fixture.runLoopUntilIdle();
    fixture.pendingCalls.remove().run();

    fixture.restart();
    assertThat(fixture.listStates()).containsExactly(SENT, UNCERTAIN, PENDING);
    fixture.advanceTime(0);
    fixture.restart();
    fixture.advanceTime(0);
    assertThat(platform.listCallLog())
        .containsExactly("send one", "send two", "send two", "send three");
    assertThat(platform.listVisibleTexts("a")).containsExactly("one", "two", "three");
  }

  @Test
  void crash_withChunkInFlight_incrementsUnknownResultCount() {
    fixture.enqueue("a", "one");
    for (int crash = 0; crash < 2; crash++) {
      fixture.pendingCalls.remove().run();
      fixture.restart();
    }
    fixture.advanceTime(0);
    assertThat(platform.listCallLog()).containsExactly("send one", "send one", "send one");
    assertThat(fixture.listRows().getFirst().status().unknownResultCount()).isEqualTo(2);
  }

  @Test
  void recover_failedCommit_isRetried() {
    fixture.enqueue("a", "one");
    fixture.commitFails = () -> true;
    fixture.restart();
    fixture.advanceTime(2000);
    fixture.commitFails = () -> false;
    fixture.send("a", "two");
    fixture.advanceTime(500);
    assertThat(platform.calls)
        .extracting(call -> call.envelope().repeat())
        .containsExactly(true, false);
  }

  @Test
  void outage_isRetriedWithBoundedBackoff() {
    platform.faultInjector = _ -> new Failure.Unavailable();
    fixture.send("a", "one|two");
    fixture.advanceTime(600_000);
    assertThat(platform.calls).hasSizeBetween(20, 35);
    assertThat(fixture.outbox.isDrained()).isTrue();
    platform.faultInjector = _ -> null;
    fixture.advanceTime(30_000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("one", "two");
  }

  @Test
  void expiredRow_canBeRetried() {
    platform.failOnce("send", new Failure.Unavailable());
    fixture.send("a", "one");
    fixture.nowMillis += 3 * DAY_MILLIS;
    fixture.restart();
    fixture.advanceTime(0);
    assertThat(getFirstStatus().state()).isEqualTo(UNDELIVERABLE);
    assertThat(getFirstStatus().lastError()).startsWith("expired after 24 hours");
    assertThat(platform.listVisibleTexts("a")).isEmpty();

    assertThat(
            fixture.<OutboxControl.Result>callInTransaction(
                transaction -> fixture.outbox.retry(transaction, 1)))
        .isEqualTo(OutboxControl.Result.DONE);
    fixture.advanceTime(0);
    assertThat(platform.listVisibleTexts("a")).containsExactly("one");
    assertThat(
            fixture.<OutboxControl.Result>callInTransaction(
                transaction -> fixture.outbox.retry(transaction, 1)))
        .isEqualTo(OutboxControl.Result.ALREADY_SENT);
    assertThat(
            fixture.<OutboxControl.Result>callInTransaction(
                transaction -> fixture.outbox.retry(transaction, 2)))
        .isEqualTo(OutboxControl.Result.NOT_FOUND);
  }

  @Test
  void discard_headRow_unblocksQueue() {
    platform.failOnce("send", new Failure.Unavailable());
    fixture.send("a", "one|two");
    fixture.runTransaction(transaction -> fixture.outbox.discard(transaction, 1));
    fixture.advanceTime(0);
    assertThat(platform.listVisibleTexts("a")).containsExactly("two");
    assertThat(getFirstStatus().discarded()).isTrue();
  }

  @Test
  void disconnectedAccount_sendsInOrderAfterReconnect() {
    fixture.accounts.remove(ACCOUNT);
    fixture.send("a", "one|two");
    fixture.send("a", "three");
    assertThat(getFirstStatus().lastError()).isEqualTo("the account is not connected");

    fixture.connect(Streaming.OFF, ReplyToMode.OFF, null, true);
    fixture.runTransaction(_ -> fixture.outbox.onAccountChanged(ACCOUNT));
    fixture.advanceTime(0);
    assertThat(platform.listVisibleTexts("a")).containsExactly("one", "two", "three");
  }

  @Test
  void disconnectedAccount_rowsExpireWithReason() {
    fixture.accounts.remove(ACCOUNT);
    fixture.send("a", "one");
    fixture.advanceTime(DAY_MILLIS);
    assertThat(getFirstStatus().lastError()).contains("expired", "not connected");
  }

  @Test
  void chatMovedFailure_redirectsReplies() {
    platform.faultInjector =
        call -> call.address().chat().equals("old") ? new Failure.ChatMoved("new") : null;
    fixture.send("old", "one|two");
    fixture.send("old", "three");
    assertThat(platform.listVisibleTexts("new")).containsExactly("one", "two", "three");
    assertThat(platform.calls).hasSize(4);
  }

  @Test
  void onChatMigrated_keepsOrder() {
    platform.failOnce("send", new Failure.Unavailable());
    fixture.send("old", "one");
    fixture.runTransaction(transaction -> {
      ChatMigrations.recordMigration(transaction.tables(), ACCOUNT, "old", "new");
      fixture.outbox.onChatMigrated(transaction, ACCOUNT, "old");
      fixture.outbox.send(transaction, createTarget("new"), "two", List.of());
    });
    fixture.advanceTime(0);
    assertThat(platform.listVisibleTexts("new")).containsExactly("one", "two");
  }

  @Test
  void migrationCycle_marksRowUndeliverable() {
    platform.faultInjector =
        call -> new Failure.ChatMoved(call.address().chat().equals("a") ? "b" : "a");
    fixture.send("a", "one");
    assertThat(fixture.listStates()).containsExactly(UNDELIVERABLE);
  }

  @Test
  void recordDeliveryFailure_afterSend_marksUndeliverable() {
    fixture.send("a", "one");
    fixture.runTransaction(transaction ->
        fixture.outbox.recordDeliveryFailure(transaction, ACCOUNT, "m1", "window closed"));
    assertThat(fixture.listStates()).containsExactly(UNDELIVERABLE);
    assertThat(getFirstStatus().lastError()).isEqualTo("window closed");
  }

  @ParameterizedTest
  @CsvSource({"OFF,,", "FIRST,asked,", "ALL,asked,asked"})
  void send_appliesChunkLimitAndReplyMode(ReplyToMode mode, String first, String second) {
    fixture.connect(Streaming.OFF, mode, 100, true);
    fixture.send("a", "x".repeat(150));
    assertThat(platform.listVisibleTexts("a")).extracting(String::length).containsExactly(100, 50);
    assertThat(platform.calls)
        .extracting(call -> call.envelope().replyTo())
        .containsExactly(first, second);
  }

  @Test
  void send_longText_rendersOffWriterThread() {
    fixture.runTransaction(transaction ->
        fixture.outbox.send(transaction, createTarget("a"), "x".repeat(9000), List.of()));
    assertThat(platform.charactersRendered).isZero();
    fixture.advanceTime(10_000);
    assertThat(platform.listVisibleTexts("a")).hasSize(9);
  }

  @Test
  void send_rendererThrows_fallsBackToPlainText() {
    String text = "unrenderable " + "😀".repeat(400);
    fixture.send("a", text);
    assertThat(String.join("", platform.listVisibleTexts("a"))).isEqualTo(text);
  }

  private void sendFile() {
    fixture.runTransaction(transaction -> {
      transaction
          .tables()
          .files()
          .put("session", "f", new FileData("a.txt", "text/plain", new byte[1]), transaction.now());
      fixture.outbox.send(
          transaction,
          createTarget("a"),
          "text",
          List.of(new StoredFile("f", "a.txt", "text/plain", 1)));
    });
    fixture.advanceTime(0);
  }

  @Test
  void sendFile_followsText() {
    sendFile();
    assertThat(platform.listVisibleTexts("a")).containsExactly("text", "file a.txt");
  }

  @Test
  void sendFile_unsupported_sendsNotice() {
    platform.capabilities.remove(Capability.FILES);
    sendFile();
    assertThat(platform.listVisibleTexts("a").getLast()).contains("a.txt", "does not take files");
  }

  @Test
  void sendFile_rejected_sendsNotice() {
    platform.faultInjector = call -> call.text().startsWith("file") ? new Failure.Rejected() : null;
    sendFile();
    assertThat(platform.listVisibleTexts("a").getLast()).contains("a.txt", "was not sent");
  }

  @Test
  void markCleanShutdown_exemptsIdleRowsForOneRestart() {
    platform.failOnce("send", new Failure.Unavailable());
    fixture.send("a", "waiting");
    fixture.enqueue("b", "in flight");
    fixture.outbox.halt();
    fixture.runTransaction(fixture.outbox::markCleanShutdown);

    fixture.restart();
    assertThat(fixture.listStates()).containsExactly(PENDING, UNCERTAIN);
    fixture.restart();
    assertThat(fixture.listStates()).containsExactly(UNCERTAIN, UNCERTAIN);
  }

  @Test
  void recordDeliveryFailure_beforeSendResult_marksUndeliverable() {
    fixture.runTransaction(transaction ->
        fixture.outbox.recordDeliveryFailure(transaction, ACCOUNT, "m1", "window closed"));
    fixture.send("a", "one|two");
    assertThat(fixture.listStates()).containsExactly(UNDELIVERABLE, SENT);
    assertThat(getFirstStatus().lastError()).isEqualTo("window closed");
  }

  @Test
  void send_aboveChunkLimit_endsWithNotice() {
    fixture.send("a", "chunk|".repeat(150));
    fixture.advanceTime(200_000);
    assertThat(platform.listVisibleTexts("a"))
        .hasSize(101)
        .endsWith("chunk", "[The answer was cut off at the limit of 100 messages.]");
  }

  @Test
  void send_rendererOverflowsStack_affectsOnlyItsReply() {
    fixture.runTransaction(transaction ->
        List.of("recursive|text", "one|two")
            .forEach(text -> fixture.outbox.send(transaction, createTarget("a"), text, List.of())));
    fixture.advanceTime(1000);
    assertThat(platform.listVisibleTexts("a")).containsExactly("recursive|text", "one", "two");
  }
}
