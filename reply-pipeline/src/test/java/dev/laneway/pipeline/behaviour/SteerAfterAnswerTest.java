package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.SteeringBatch;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.ToolCall;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How a run handles steers after it has answered the messages that preceded them. */
final class SteerAfterAnswerTest extends PipelineFixture {
  @Test
  void requeueSteer_lastMessageOfRun_rejectsFurtherOutput() {
    receiveFromAnn("A", "B");
    commitAnswer("re A");
    AsyncAgentRun emptyRun = getLatestRun();
    awaitResult(emptyRun.requeueSteers(awaitResult(emptyRun.takeSteers()).orElseThrow()));
    awaitResult(pipeline.conversations.cancel(ANN_SESSION, "B", new Requester("chat:ann", false)));
    receiveFromAnn("C");
    events.clear();

    emptyRun.streamDelta("late");
    CompletableFuture<?> calls =
        emptyRun.commitToolCalls("", List.of(new ToolCall("1", "deploy", "{}")), TokenUsage.NONE);
    runUntilIdle();

    assertThat(calls).isCompletedExceptionally();
    assertThat(events).isEmpty();
    emptyRun.reportEnd(null);
    advanceTime(500);
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A", "user C");
  }

  @Test
  void reservedSteer_doesNotPrecedeRequeuedSteer() {
    receiveFromAnn("A", "B");
    SteeringBatch earlier = awaitResult(getLatestRun().takeSteers()).orElseThrow();
    receiveFromAnn("C");
    commitAnswer("re A");

    awaitResult(getLatestRun().requeueSteers(earlier));

    assertThat(awaitResult(getLatestRun().takeSteers().exceptionally(_ -> Optional.empty())))
        .isEmpty();
    getLatestRun().reportEnd(null);
    advanceTime(500);
    assertThat(listPrompts()).containsExactly("A", "B");
  }

  @Test
  void takeSteers_afterReservedSteer_returnsNextSteer() {
    receiveFromAnn("A", "B");
    commitAnswer("re A");
    receiveFromAnn("C");

    assertThat(consumeSteers()).containsExactly("B");
    assertThat(consumeSteers()).containsExactly("C");
  }
}
