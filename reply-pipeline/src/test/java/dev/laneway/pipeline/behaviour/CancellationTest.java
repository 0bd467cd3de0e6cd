package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.SessionConfig;
import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.OutboxRow;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class CancellationTest extends PipelineFixture {
  private static final String SHARED_SESSION = "agent:main:main";

  @Test
  void stop_cancelsQueuedAndAggregatingMessages() {
    receiveFromAnn(
        "/queue followup", "A", "B", "C", "d".repeat(RecordingChannel.PASTE_LIMIT), "/stop");
    endAbortedRuns();
    advanceTime(20_000);

    assertThat(listPrompts()).containsExactly("A");
    assertThat(getStates("A", "B", "C", "d".repeat(40))).containsOnly("cancelled");
    assertThat(getLastSentText()).isEqualTo("Stopped the run. Cancelled 3 waiting messages.");
    receiveFromAnn("E");
    assertThat(listPrompts()).containsExactly("A", "E");
  }

  @Test
  void abort_ignoredByRun_releasesPermitAndRejectsOutput() {
    receiveFromAnn("A");
    AsyncAgentRun unresponsiveRun = getLatestRun();
    receiveFromAnn("/stop", "B");
    advanceTime(4999);
    assertThat(runs).hasSize(1);
    advanceTime(1);
    assertThat(listPrompts()).containsExactly("A", "B");

    events.clear();
    unresponsiveRun.streamDelta("late");
    CompletableFuture<Boolean> lateAnswer = unresponsiveRun.commitAnswer("late", TokenUsage.NONE);
    unresponsiveRun.reportEnd(null);
    runUntilIdle();
    assertThat(lateAnswer).isCompletedExceptionally();
    assertThat(events).isEmpty();
    assertThat(listSentTexts()).doesNotContain("late");
    assertThat(commitAnswer("re B")).isFalse();
  }

  @Test
  void stop_closesOpenToolCalls() {
    receiveFromAnn("A");
    awaitResult(
        getLatestRun()
            .commitToolCalls(
                "",
                List.of(new ToolCall("1", "a", "{}"), new ToolCall("2", "b", "{}")),
                TokenUsage.NONE));
    awaitResult(getLatestRun().commitToolResult(new Entry.ToolResult("1", "a", "ok", false)));
    receiveFromAnn("/stop");
    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user A", "calls 2", "result 1", "result 2 unknown", "stopped");
  }

  @Test
  void stop_requeuesOtherSendersMessages() {
    receiveInGroup(ANN, "A");
    receiveInGroup(BOB, "B");
    consumeSteers();
    receiveInGroup(ANN, "/stop");
    endAbortedRuns();
    advanceTime(500);
    commitAnswer("re B");
    assertThat(getStates("A", "B")).containsExactly("cancelled", "answered");
    assertThat(listPrompts()).containsExactly("A", "B");
  }

  @Test
  void stop_otherSendersRun_requiresOwner() {
    receiveInGroup(ANN, "A");
    receiveInGroup(BOB, "/stop");
    assertThat(getLatestRun().isAborted()).isFalse();
    assertThat(getLastSentText()).contains("chat:bob", "commands.ownerAllowFrom");
    receiveInGroup(OWNER, "/STOP!");
    assertThat(getLatestRun().isAborted()).isTrue();
  }

  @Test
  void cancel_summarizedMessage_removesOnlyThatMessage() {
    receiveFromAnn("/queue collect cap:1", "A", "B", "C", "D");
    Conversations conversations = pipeline.conversations;
    assertThat(
            awaitResult(conversations.cancel(ANN_SESSION, "B", new Requester("chat:bob", false)))
                .denied())
        .isTrue();
    assertThat(
            awaitResult(conversations.cancel(ANN_SESSION, "B", new Requester("chat:ann", false)))
                .messageIds())
        .containsExactly("B");
    commitAnswer("re A");
    advanceTime(500);
    assertThat(listPrompts().getLast()).doesNotContain(": B").endsWith(": C+D");
  }

  @Test
  void stop_byOperator_notifiesChat() {
    receiveFromAnn("A");
    awaitResult(pipeline.conversations.stop(ANN_SESSION, new Requester("webchat:operator", true)));
    assertThat(getLastSentText()).contains("An operator stopped");
  }

  @Test
  void editAndDelete_applyToQueuedMessages() {
    receiveFromAnn("/queue collect", "A", "B", "C");
    assertThat(awaitResult(platform.inbox.edit("ann", "A", "too late"))).isFalse();
    assertThat(awaitResult(platform.inbox.edit("ann", "B", "/stop"))).isFalse();
    assertThat(awaitResult(platform.inbox.edit("ann", "B", "better"))).isTrue();
    assertThat(awaitResult(platform.inbox.delete("ann", "C"))).isTrue();
    commitAnswer("re A");
    advanceTime(500);
    assertThat(listPrompts()).containsExactly("A", "better");
    assertThat(getStates("C")).containsExactly("cancelled");
  }

  private void receiveWithSameId(Sender... senders) {
    session = new SessionConfig(SessionConfig.DmScope.MAIN, Map.of());
    reconfigure();
    receiveFromAnn("/queue followup", "A");
    Stream.of(senders).forEach(sender -> receiveMessage(createDirectMessage(sender, "7")));
  }

  private List<String> listUnfinishedSenders() {
    return store.read(tables -> tables.messages().listUnfinished(SHARED_SESSION)).stream()
        .filter(message -> message.source().id().equals("7"))
        .map(message -> message.source().senderId())
        .toList();
  }

  @Test
  void cancel_duplicateId_selectsRequestersMessage() {
    receiveWithSameId(BOB, OWNER);
    Requester owner = new Requester("chat:olga", true);

    awaitResult(pipeline.conversations.cancel(SHARED_SESSION, "7", owner));
    assertThat(listUnfinishedSenders()).containsExactly("chat:bob");

    awaitResult(pipeline.conversations.cancel(SHARED_SESSION, "7", owner));
    assertThat(listUnfinishedSenders()).containsExactly("chat:bob");
  }

  @Test
  void cancel_ambiguousId_cancelsNothing() {
    receiveWithSameId(ANN, BOB);
    Requester operator = new Requester("webchat:operator", true);

    assertThat(
            awaitResult(pipeline.conversations.cancel(SHARED_SESSION, "7", operator)).ambiguous())
        .isTrue();
    assertThat(listUnfinishedSenders()).containsExactly("chat:ann", "chat:bob");

    awaitResult(pipeline.conversations.cancel(SHARED_SESSION, findMessage("7").number(), operator));
    assertThat(listUnfinishedSenders()).containsExactly("chat:ann");
  }

  @Test
  void stop_duringDelivery_discardsUnsentChunksAndReplies() {
    receiveFromAnn("A");
    commitLongAnswerWithoutSending();
    receiveFromAnn("/stop");

    assertThat(listSentTexts()).hasSize(2).endsWith("Discarded 5 unsent answer parts.");
    long number = findMessage("A").number();
    assertThat(
            store
                .<List<OutboxRow>>read(tables -> tables.outbox().listForMessage(number))
                .subList(1, 5))
        .allMatch(row ->
            row.status().discarded() && row.status().lastError().equals("stopped by chat:ann"));
  }

  @Test
  void stop_duringOtherSendersDelivery_discardsOnlyForOwner() {
    receiveInGroup(ANN, "A");
    commitLongAnswerWithoutSending();
    var bobsStop =
        pipeline.conversations.stop(
            findMessage("A").sessionKey(), new Requester("chat:bob", false));
    var ownersStop =
        pipeline.conversations.stop(
            findMessage("A").sessionKey(), new Requester("chat:olga", true));
    runTransactionsOnly();

    assertThat(awaitResult(bobsStop).discardedChunkCount()).isZero();
    assertThat(awaitResult(ownersStop).discardedChunkCount()).isEqualTo(5);
  }

  /** Commits an answer of 5 chunks, and leaves the first one in flight. */
  private void commitLongAnswerWithoutSending() {
    var _ = getLatestRun().commitAnswer("word ".repeat(3900), TokenUsage.NONE);
    runTransactionsOnly();
  }

  private void runTransactionsOnly() {
    while (pipeline.runOnce()) {
      // Platform calls stay queued.
    }
  }
}
