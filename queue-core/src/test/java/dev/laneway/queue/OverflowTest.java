package dev.laneway.queue;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OverflowTest extends QueueFixture {
  @ParameterizedTest
  @CsvSource({
    "SUMMARIZE, fold B;fold C;start [B C];start D;start E;start F",
    "OLD, B OVERFLOW_OLDEST;C OVERFLOW_OLDEST;start D;start E;start F",
    "NEW, E OVERFLOW_NEWEST;F OVERFLOW_NEWEST;start B;start C;start D"
  })
  void submit_overCap_appliesDropPolicy(DropPolicy drop, String expectedEffects) {
    setMode(Mode.FOLLOWUP);
    setCap(3, drop);
    startRun();
    send("B", "C", "D", "E", "F");
    finishAllRuns();
    assertEffects((expectedEffects + ";idle chat").split(";", -1));
  }

  @Test
  void summarize_collectMode_precedesBatch() {
    setMode(Mode.COLLECT);
    setCap(2, DropPolicy.SUMMARIZE);
    startRun();
    send("B", "C", "D");
    finishAllRuns();
    assertEffects("fold B", "start [B] C D", "idle chat");
  }

  @Test
  void summarize_differentAudiences_usesSeparateTurns() {
    setMode(Mode.FOLLOWUP);
    setCap(1, DropPolicy.SUMMARIZE);
    startRun();
    send("B");
    audience = "elsewhere";
    send("C", "D");
    finishAllRuns();
    assertEffects("fold B", "fold C", "start [B]", "start [C]", "start D", "idle chat");
  }

  @Test
  void summarize_overSummaryLimit_dropsOldest() {
    setMode(Mode.FOLLOWUP);
    setCap(1, DropPolicy.SUMMARIZE);
    startRun();
    IntStream.rangeClosed(0, Backlog.MAX_SUMMARIZED).forEach(i -> send("m" + i));
    clearEffects();
    send("last");
    assertEffects("fold m100", "m0 OVERFLOW_OLDEST");
  }

  @Test
  void submit_overCap_countsButNeverEvictsTakenSteers() {
    setCap(2, DropPolicy.OLD);
    Run<String> run = startRun();
    send("B");
    dispatcher.takeSteers(run);
    send("C", "D");
    assertEffects("steers", "steers", "C OVERFLOW_OLDEST", "steers");
  }

  @Test
  void cancel_summarizedMessage_removesIt() {
    setMode(Mode.FOLLOWUP);
    setCap(1, DropPolicy.SUMMARIZE);
    startRun();
    send("B", "C", "D");
    dispatcher.cancel(CHAT, "B", ANN);
    finishAllRuns();
    assertEffects("fold B", "fold C", "B STOPPED", "start [C]", "start D", "idle chat");
  }

  @Test
  void submit_smallerCap_doesNotEvictOtherSenders() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B", "C");
    setCap(1, DropPolicy.OLD);
    sendAs(BOB, "D");
    finishAllRuns();
    assertEffects("start B", "start C", "start D", "idle chat");
  }

  @Test
  void submit_overCap_evictsOtherSenderUnderItsOwnPolicy() {
    setMode(Mode.FOLLOWUP);
    setCap(1, DropPolicy.SUMMARIZE);
    startRun();
    send("B");
    setCap(1, DropPolicy.OLD);
    sendAs(BOB, "C");
    assertEffects("fold B");
  }
}
