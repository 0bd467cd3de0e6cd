package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import org.junit.jupiter.api.Test;

final class RetryTest extends PipelineFixture {
  private void failRun() {
    getLatestRun().reportEnd(new AgentException("the key is invalid", "HTTP 401"));
    runUntilIdle();
  }

  private boolean retry(StoredMessage message) {
    return awaitResult(
        pipeline
            .loop
            .call(transaction -> pipeline.retries.retry(transaction, message, "an operator"))
            .thenCompose(result -> result));
  }

  private String findRefusal(long number) {
    return awaitResult(
            pipeline.loop.call(transaction ->
                pipeline.retries.findRefusal(
                    transaction, transaction.tables().messages().find(number).orElseThrow())))
        .orElseThrow();
  }

  @Test
  void retryCommand_promptIsLatestEntry_answersWithoutRepeatingPrompt() {
    receiveFromAnn("A");
    failRun();
    receiveFromAnn("/retry");
    commitAnswer("re A");

    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A");
    assertThat(getStates("A")).containsExactly("answered");
    assertThat(listEvents("A"))
        .singleElement()
        .isInstanceOfSatisfying(
            MessageEvent.Retry.class,
            retry -> assertThat(retry.reason()).isEqualTo("the key is invalid"));
    long number = findMessage("A").number();
    assertThat(store.read(tables -> tables.outbox().listForMessage(number)).getLast().inReplyTo())
        .isEqualTo(toMessageId("A"));
  }

  @Test
  void retryCommand_duringAnotherRun_followsItAndAppendsPrompt() {
    receiveFromAnn("/queue interrupt", "A");
    failRun();
    receiveFromAnn("B", "/retry");
    commitAnswer("re B");
    commitAnswer("re A");

    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user A", "user B", "assistant re B", "user A", "assistant re A");
  }

  @Test
  void retryCommand_repeated_leavesOlderFailureUnchanged() {
    receiveFromAnn("A");
    failRun();
    receiveFromAnn("B");
    failRun();
    receiveFromAnn("/retry", "/retry!");

    assertThat(getStates("A", "B")).containsExactly("failed", "running");
    assertThat(getLastSentText()).contains("already queued or running");
  }

  @Test
  void retryCommand_otherSenderOrChat_retriesNothing() {
    receiveInGroup(ANN, "A");
    failRun();
    receiveInGroup(BOB, "/retry");
    receiveFromAnn("/retry!");

    assertThat(getStates("A")).containsExactly("failed");
    assertThat(getLastSentText()).contains("None of your recent messages");
  }

  @Test
  void retry_repeatedAfterSecondFailure_runsOnce() {
    receiveFromAnn("A");
    failRun();
    StoredMessage failed = findMessage("A");
    assertThat(retry(failed)).isTrue();
    assertThat(retry(failed)).isFalse();
    advanceTime(10);
    failRun();

    assertThat(retry(failed)).isFalse();
    assertThat(runs).hasSize(2);
  }

  @Test
  void retry_thenRestart_answersOnce() {
    receiveFromAnn("A");
    failRun();
    retry(findMessage("A"));
    restart();
    commitAnswer("re A");

    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A");
  }

  @Test
  void retry_laterFragment_reopensWholeGroup() {
    receiveMessage(createAlbumMessage("A"));
    receiveMessage(createAlbumMessage("B"));
    advanceTime(2000);
    failRun();
    assertThat(retry(findMessage("B"))).isTrue();
    commitAnswer("re both");

    assertThat(getStates("A", "B")).containsOnly("answered");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "user B", "assistant re both");
  }

  @Test
  void edit_reopenedMessageWaitingForLane_replacesHistoryEntry() {
    receiveFromAnn("A");
    failRun();
    for (int i = 0; i < 4; i++) {
      receiveMessage(createDirectMessage(Sender.person("user" + i, "User"), "M" + i));
    }
    retry(findMessage("A"));
    assertThat(awaitResult(platform.inbox.edit("ann", "A", "edited"))).isTrue();
    assertThat(readHistory(ANN_SESSION)).containsExactly("user edited");
  }

  @Test
  void retry_senderRevoked_isRefused() {
    receiveFromAnn("A");
    failRun();
    accountConfig =
        createAccountConfig(
            AccountConfig.DmPolicy.ALLOWLIST,
            List.of("bob"),
            AccountConfig.GroupPolicy.OPEN,
            false);
    reconfigure();

    assertThat(retry(findMessage("A"))).isFalse();
    assertThat(findRefusal(findMessage("A").number())).contains("no longer has access");
  }

  @Test
  void retry_sessionDeleted_isRefusedAndEventsAreErased() {
    receiveFromAnn("A");
    failRun();
    retry(findMessage("A"));
    failRun();
    long number = findMessage("A").number();
    awaitResult(
        pipeline.loop.call(transaction ->
            transaction
                .tables()
                .retention()
                .deleteSession(
                    ANN_SESSION,
                    transaction.tables().sessions().find(ANN_SESSION).orElseThrow().updatedAt(),
                    100)));

    assertThat(findRefusal(number)).contains("erased");
    assertThat(store.<List<MessageEvent>>read(tables -> tables.messageEvents().list(number)))
        .isEmpty();
  }
}
