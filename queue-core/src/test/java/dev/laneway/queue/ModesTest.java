package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class ModesTest extends QueueFixture {
  @ParameterizedTest
  @EnumSource(Mode.class)
  void submit_idleSession_startsImmediately(Mode mode) {
    setMode(mode);
    startRun();
    assertThat(joinPayloads(dispatcher.finish(getRun()))).isEqualTo("A");
    assertEffects("idle chat");
  }

  @Test
  void followup_runsOneTurnPerMessage() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B", "C");
    finishAllRuns();
    assertEffects("start B", "start C", "idle chat");
  }

  @Test
  void debounce_restartsWithEachMessage() {
    setMode(Mode.COLLECT);
    startRun();
    send("B");
    finishRun(CHAT);
    advanceMillis(400);
    send("C");
    advanceMillis(499);
    assertEffects();
    advanceMillis(1);
    assertEffects("start B C");
  }

  @Test
  void debounce_continuousMessages_expiresAfterTenIntervals() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    finishRun(CHAT);
    for (int i = 0; i < 12; i++) {
      advanceMillis(400);
      send("chatter" + i);
    }
    advanceMillis(199);
    assertEffects();
    advanceMillis(1);
    assertEffects("start B");
  }

  @Test
  void debounce_longIntervalOfOtherSender_doesNotDelayMessage() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    setDebounce(Duration.ofDays(1));
    sendAs(BOB, "C");
    finishRun(CHAT);
    advanceMillis(500);
    assertEffects("start B");
  }

  @Test
  void collect_batchesOnlyAdjacentMessagesOfOneAudience() {
    setMode(Mode.COLLECT);
    startRun();
    send("B", "C");
    audience = "elsewhere";
    send("D");
    audience = "thread";
    send("E");
    finishAllRuns();
    assertEffects("start B C", "start D", "start E", "idle chat");
  }

  @Test
  void collect_includesMessagesArrivingDuringLaneWait() {
    setLaneCaps(Map.of());
    setMode(Mode.COLLECT);
    sendTo("other");
    send("A", "B");
    finishRun("other");
    assertEffects("start other", "start A B", "idle other");
  }

  @Test
  void interrupt_startsNewestMessageAfterAbortedRunEnds() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    setMode(Mode.INTERRUPT);
    send("C", "D");
    assertEffects("abort INTERRUPTED", "A INTERRUPTED", "B INTERRUPTED", "C INTERRUPTED");
    finishRun(CHAT);
    assertEffects("start D");
  }

  @Test
  void interrupt_runOfOtherSender_isQueued() {
    setMode(Mode.INTERRUPT);
    startRun();
    sendAs(BOB, "B");
    assertEffects();
    finishAllRuns();
    assertEffects("start B", "idle chat");
  }

  @Test
  void interrupt_fromOwner_abortsAnyRun() {
    setMode(Mode.INTERRUPT);
    startRun();
    sendAs(OWNER, "B");
    assertEffects("abort INTERRUPTED", "A INTERRUPTED");
  }

  @Test
  void interrupt_twice_keepsPositionAndOtherSendersMessages() {
    setMode(Mode.FOLLOWUP);
    startRun();
    sendAs(BOB, "B");
    setMode(Mode.INTERRUPT);
    send("C", "D");
    clearEffects();
    finishAllRuns();
    assertEffects("start D", "start B", "idle chat");
  }

  @Test
  void restore_preservesOrderAndBypassesCapAndDebounce() {
    setMode(Mode.FOLLOWUP);
    setCap(1, DropPolicy.NEW);
    List<Message<String>> stored = Stream.of("A", "B", "C").map(this::createMessage).toList();
    dispatcher.restore(CHAT, stored, message -> message.id().equals("A"), _ -> false);
    finishRun(CHAT);
    finishRun(CHAT);
    assertEffects("start [A]", "start B", "start C");
  }
}
