package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.SessionRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class RecoveryTest extends PipelineFixture {
  @Test
  void restart_resumesQueueInOrder() {
    receiveFromAnn("/queue followup", "A", "B", "C");
    restart();
    assertThat(getLatestRun().context().resumed()).isTrue();
    Stream.of("re A", "re B", "re C").forEach(this::commitAnswer);
    assertThat(readHistory(ANN_SESSION))
        .containsExactly(
            "user A", "assistant re A", "user B", "assistant re B", "user C", "assistant re C");
  }

  @Test
  void redelivery_afterRestart_isDuplicate() {
    receiveFromAnn("A");
    commitAnswer("re A");
    restart();
    assertThat(receiveMessage(createDirectMessage(ANN, "A"))).isInstanceOf(Receipt.Duplicate.class);
    assertThat(runs).isEmpty();
    assertThat(listSentTexts()).containsExactly("re A");
  }

  @Test
  void redelivery_inSameTransaction_isDuplicate() {
    postMessage(createDirectMessage(ANN, "A"));
    assertThat(receiveMessage(createDirectMessage(ANN, "A"))).isInstanceOf(Receipt.Duplicate.class);
    assertThat(listPrompts()).containsExactly("A");
  }

  @Test
  void restart_resumesRunWithSteersWithoutRepeatingTools() {
    receiveFromAnn("A", "B");
    consumeSteers();
    awaitResult(
        getLatestRun()
            .commitToolCalls("", List.of(new ToolCall("1", "deploy", "{}")), TokenUsage.NONE));
    restart();
    restart();
    commitAnswer("re A");
    advanceTime(1000);
    commitAnswer("re B");

    assertThat(readHistory(ANN_SESSION))
        .containsExactly(
            "user A", "user B", "calls 1", "result 1 unknown", "assistant re A", "assistant re B");
    assertThat(getStates("A", "B")).containsOnly("answered");
    assertThat(listSentTexts())
        .filteredOn(text -> text.contains("deploy") && text.contains("unknown"))
        .hasSize(1);
  }

  @Test
  void restart_afterThreeAttempts_failsMessageAndRunsNext() {
    receiveFromAnn("/queue followup", "A", "B");
    restart();
    restart();
    assertThat(listPrompts()).containsExactly("A");
    restart();
    assertThat(getStates("A", "B")).containsExactly("failed", "running");
    assertThat(getLastSentText()).contains("crashed 3 times");
  }

  @Test
  void cleanShutdown_doesNotCountAsAttempt() {
    receiveFromAnn("A");
    for (int i = 0; i < 5; i++) {
      pipeline.lifecycle.close();
      assertThat(getLatestRun().isAborted()).isTrue();
      restart();
    }
    commitAnswer("re A");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A");
  }

  @Test
  void restart_duringSummaryTurn_keepsSummary() {
    receiveFromAnn("/queue followup cap:1", "A", "B", "C");
    commitAnswer("re A");
    advanceTime(500);
    restart();
    commitAnswer("re summary");
    assertThat(getStates("B", "C")).containsExactly("summarized", "running");
  }

  @Test
  void fullDisk_acknowledgesNothingAndRecovers() {
    receiveFromAnn("A");
    AsyncAgentRun first = getLatestRun();
    events.clear();
    diskFull = true;
    CompletableFuture<Receipt> failedReceipt = postMessage(createDirectMessage(ANN, "B"));
    runUntilIdle();
    endAbortedRuns();
    advanceTime(10_000);
    assertThat(failedReceipt).isCompletedExceptionally();
    assertThat(first.isAborted()).isTrue();
    assertThat(events).isEmpty();
    assertThat(runs).hasSize(1);

    diskFull = false;
    advanceTime(1000);
    commitAnswer("re A");
    assertThat(receiveMessage(createDirectMessage(ANN, "B"))).isInstanceOf(Receipt.Recorded.class);
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A", "user B");
  }

  @Test
  void answer_failedCommit_isNotSent() {
    receiveFromAnn("A");
    diskFull = true;
    CompletableFuture<Boolean> answerResult = getLatestRun().commitAnswer("lost", TokenUsage.NONE);
    runUntilIdle();
    diskFull = false;
    advanceTime(1000);
    commitAnswer("re A");
    assertThat(answerResult).isCompletedExceptionally();
    assertThat(listSentTexts()).containsExactly("re A");
  }

  @Test
  void write_staleEpoch_changesNothing() {
    receiveFromAnn("A");
    awaitResult(
        pipeline.loop.run(transaction -> {
          SessionRow row = transaction.tables().sessions().find(ANN_SESSION).orElseThrow();
          transaction.tables().sessions().update(row.withNextEpoch(), row.epoch());
        }));
    CompletableFuture<Boolean> answerResult = getLatestRun().commitAnswer("stale", TokenUsage.NONE);
    runUntilIdle();
    assertThat(answerResult).isCompletedExceptionally();
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A");
  }

  @Test
  void restart_keepsPartiallyAggregatedPaste() {
    String first = "a".repeat(RecordingChannel.PASTE_LIMIT);
    receiveFromAnn(first);
    restart();
    receiveFromAnn("rest");
    assertThat(listPrompts()).containsExactly(first + "+rest");
  }

  @Test
  void failedCommit_doesNotCountAsAttempt() {
    receiveFromAnn("A");
    for (int i = 0; i < 5; i++) {
      failAnswerCommit();
    }
    restart();
    restart();
    commitAnswer("re A");

    assertThat(listSentTexts()).containsExactly("re A");
  }

  @Test
  void answer_commitFailsRepeatedly_neverCountsAndBacksOff() {
    receiveFromAnn("A");
    for (int i = 0; i < 15; i++) {
      int runCount = runs.size();
      failAnswerCommit();
      if (i >= 8) {
        assertThat(runs).hasSize(runCount);
      }
      while (runs.size() == runCount) {
        advanceTime(1000);
      }
    }

    commitAnswer("stored");
    assertThat(getStates("A")).containsExactly("answered");
  }

  @Test
  void restart_afterProgress_doesNotCountCrash() {
    receiveFromAnn("A");
    for (int i = 0; i < 5; i++) {
      String callId = "call " + i;
      awaitResult(
          getLatestRun()
              .commitToolCalls("", List.of(new ToolCall(callId, "search", "{}")), TokenUsage.NONE));
      awaitResult(
          getLatestRun().commitToolResult(new Entry.ToolResult(callId, "search", "found", false)));
      restart();
    }

    commitAnswer("done");
    assertThat(getStates("A")).containsExactly("answered");
  }

  @Test
  void restart_crashLoop_runsSuspectsAloneAndFailsOnlyCause() {
    receiveFromAnn("poison");
    receiveMessage(createDirectMessage(BOB, "innocent"));
    restart();
    assertThat(listPrompts()).containsExactly("poison", "innocent");

    restart();
    assertThat(listPrompts()).containsExactly("poison");

    restart();
    assertThat(listPrompts()).containsExactly("innocent");
    commitAnswer("done");
    assertThat(getStates("poison", "innocent")).containsExactly("failed", "answered");
  }

  @Test
  void restart_crashLoopWithSteer_runsEachMessageAlone() {
    receiveFromAnn("innocent", "poison");
    consumeSteers();
    restart();
    restart();
    assertThat(listPrompts()).containsExactly("innocent");

    commitAnswer("done");
    advanceTime(1000);
    restart();
    assertThat(getStates("innocent", "poison")).containsExactly("answered", "failed");
  }

  @Test
  void run_requestThrowsInItsSession_doesNotCountAttempt() {
    receiveFromAnn("A");
    for (int i = 0; i < 4; i++) {
      pipeline.loop.post(transaction -> {
        pipeline.sessions.open(transaction, ANN_SESSION);
        throw new IllegalStateException("a poison message");
      });
      runUntilIdle();
      endAbortedRuns();
      advanceTime(1000);
    }

    commitAnswer("stored");
    assertThat(getStates("A")).containsExactly("answered");
  }

  @Test
  void run_otherTaskThrowsInItsTransaction_doesNotCountAttempt() {
    receiveFromAnn("A");
    for (int i = 0; i < 4; i++) {
      getLatestRun().commitAnswer("lost", TokenUsage.NONE);
      pipeline.loop.post(_ -> {
        throw new IllegalStateException("a bug elsewhere");
      });
      runUntilIdle();
      endAbortedRuns();
      advanceTime(1000);
    }

    commitAnswer("stored");
    assertThat(getStates("A")).containsExactly("answered");
  }

  private void failAnswerCommit() {
    diskFull = true;
    getLatestRun().commitAnswer("lost", TokenUsage.NONE);
    runUntilIdle();
    endAbortedRuns();
    advanceTime(3000);
    diskFull = false;
    advanceTime(1000);
  }
}
