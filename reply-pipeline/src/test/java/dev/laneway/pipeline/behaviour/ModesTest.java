package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.CommandsConfig;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.ToolCall;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ModesTest extends PipelineFixture {
  @Test
  void answer_commitsHistoryOutcomeAndReply() {
    receiveFromAnn("A");
    assertThat(commitAnswer("re A")).isFalse();

    assertThat(getStates("A")).containsExactly("answered");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A");
    assertThat(platform.sent)
        .containsExactly(new RecordingChannel.SentMessage(Address.of("ann"), "re A"));
    assertThat(pipeline.sessions.size()).isZero();
  }

  @Test
  void message_afterAnswer_startsImmediately() {
    receiveFromAnn("A");
    commitAnswer("re A");
    receiveFromAnn("B");
    assertThat(listPrompts()).containsExactly("A", "B");
  }

  @Test
  void steers_followToolResultsAndShareAnswer() {
    receiveFromAnn("A", "B", "C");
    awaitResult(
        getLatestRun()
            .commitToolCalls("", List.of(new ToolCall("1", "search", "{}")), TokenUsage.NONE));
    awaitResult(
        getLatestRun().commitToolResult(new Entry.ToolResult("1", "search", "found", false)));
    assertThat(consumeSteers()).containsExactly("B", "C");
    commitAnswer("re all");

    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user A", "calls 1", "result 1", "user B", "user C", "assistant re all");
    assertThat(listSentTexts()).containsExactly("re all");
    assertThat(platform.reactions).contains("B QUEUED", "B STEERED");
    assertThat(events)
        .filteredOn(SessionEvent.MessageEnded.class::isInstance)
        .map(event -> ((SessionEvent.MessageEnded) event).answer() != null)
        .containsExactly(true, false, false);
  }

  @Test
  void answer_withPendingSteers_continuesRun() {
    receiveFromAnn("A", "B");
    assertThat(commitAnswer("re A")).isTrue();
    assertThat(getStates("A", "B")).containsExactly("answered", "queued");
    assertThat(consumeSteers()).containsExactly("B");
    assertThat(commitAnswer("re B")).isFalse();
    assertThat(listSentTexts()).containsExactly("re A", "re B");
    assertThat(runs).hasSize(1);
  }

  @Test
  void steer_notConsumed_getsOwnTurn() {
    receiveFromAnn("A", "B");
    assertThat(awaitResult(getLatestRun().takeSteers())).isPresent();
    getLatestRun().reportEnd(new AgentException("the model refused", "HTTP 400: secret detail"));
    advanceTime(500);

    assertThat(getStates("A", "B")).containsExactly("failed", "running");
    assertThat(listPrompts()).containsExactly("A", "B");
    assertThat(listSentTexts()).containsExactly("No answer: the model refused.");
  }

  @Test
  void collect_labelsSendersAndSeparatesRoles() {
    receiveInGroup(OWNER, "/queue collect", "A");
    receiveInGroup(ANN, "B");
    receiveInGroup(BOB, "C");
    receiveInGroup(OWNER, "D");
    commitAnswer("re A");
    advanceTime(500);

    assertThat(getLatestRun().context().prompt())
        .map(Entry.User::prompt)
        .containsExactly(
            "[From Ann (chat:ann), Tue 2030-01-01 12:00 UTC]\nB",
            "[From Bob (chat:bob), Tue 2030-01-01 12:00 UTC]\nC");
    assertThat(getLatestRun().context().requester().owner()).isFalse();
    commitAnswer("re B C");
    assertThat(listPrompts()).containsExactly("A", "B+C", "D");
    assertThat(getLatestRun().context().requester().owner()).isTrue();
  }

  @Test
  void steer_fromMember_doesNotEnterOwnerRun() {
    receiveInGroup(OWNER, "A");
    receiveInGroup(ANN, "B");
    assertThat(awaitResult(getLatestRun().takeSteers())).isEmpty();
    assertThat(commitAnswer("re A")).isFalse();
  }

  @Test
  void role_isRecheckedAtRunStart() {
    receiveInGroup(OWNER, "A", "/queue followup B");
    commands = CommandsConfig.DEFAULTS;
    reconfigure();
    commitAnswer("re A");
    advanceTime(500);
    assertThat(runs).map(run -> run.context().requester().owner()).containsExactly(true, false);
  }

  @Test
  void interrupt_keepsSupersededMessagesInHistory() {
    receiveFromAnn("A", "/queue followup B");
    getLatestRun().streamDelta("half");
    receiveFromAnn("/queue interrupt C");
    assertThat(getLatestRun().isAborted()).isTrue();
    endAbortedRuns();

    assertThat(getStates("A", "/queue followup B")).containsExactly("superseded", "superseded");
    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user A", "unfinished half", "stopped", "user B", "stopped", "user C");
  }

  @Test
  void inlineInterrupt_doesNotAbortOtherSendersRun() {
    receiveInGroup(ANN, "A");
    receiveInGroup(BOB, "/queue interrupt B");
    assertThat(getLatestRun().isAborted()).isFalse();
    commitAnswer("re A");
    advanceTime(500);
    assertThat(listPrompts()).containsExactly("A", "B");
  }

  @ParameterizedTest
  @CsvSource({
    "old, dropped dropped answered answered, D+E, dropped unanswered",
    "new, answered answered refused refused, B+C, are refused",
    "summarize, summarized summarized answered answered, +D+E, shortened into a summary"
  })
  void overflow_recordsOutcomesAndNotifiesOnce(
      String drop, String outcomes, String turn, String notice) {
    receiveFromAnn("/queue collect cap:2 drop:" + drop, "A", "B", "C", "D", "E");
    commitAnswer("re A");
    advanceTime(500);
    commitAnswer("re rest");

    assertThat(getStates("B", "C", "D", "E")).containsExactly(outcomes.split(" ", -1));
    assertThat(listPrompts().getLast()).endsWith(turn);
    assertThat(listSentTexts())
        .filteredOn(text -> text.contains("queue is full"))
        .singleElement()
        .asString()
        .contains(notice);
  }

  @Test
  void overflowSummary_hasSenderAndFirst160Characters() {
    receiveFromAnn("/queue followup cap:1", "A", "b".repeat(500), "C");
    commitAnswer("re A");
    advanceTime(500);
    assertThat(listPrompts().getLast()).endsWith("- Ann (chat:ann): " + "b".repeat(160) + "…");
  }

  @Test
  void runTimeout_notifiesSenderAndKeepsQueue() {
    timeout = Duration.ofSeconds(30);
    reconfigure();
    receiveFromAnn("A", "B");
    advanceTime(30_000);
    endAbortedRuns();
    assertThat(getStates("A", "B")).containsExactly("failed", "running");
    assertThat(listSentTexts()).containsExactly("No answer: the run exceeded its time limit.");
  }

  @Test
  void answer_blank_sendsNotice() {
    receiveFromAnn("A");
    commitAnswer(" ");
    assertThat(listSentTexts()).containsExactly("The agent finished without saying anything.");
  }

  @Test
  void typing_lastsFromEnqueueToOutcome() {
    Stream.of("1", "2", "3", "4")
        .forEach(id -> receiveMessage(createDirectMessage(Sender.person(id, id), id)));
    receiveFromAnn("A");
    advanceTime(5000);
    assertThat(getStates("A")).containsExactly("queued");
    assertThat(platform.typing).contains("ann");

    receiveFromAnn("/stop");
    platform.typing.clear();
    advanceTime(20_000);
    assertThat(platform.typing).isNotEmpty().doesNotContain("ann");
  }
}
