package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class StoppingTest extends QueueFixture {
  @Test
  void stop_cancelsPendingThenAbortsAndRunsLaterMessages() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B", "C");
    StopResult<String> result = dispatcher.stop(CHAT, ANN);
    assertThat(joinPayloads(result.cancelled())).isEqualTo("B C A");
    assertThat(result.abortedRun()).isTrue();
    assertThat(result.denied()).isFalse();
    send("E");
    assertEffects("B STOPPED", "C STOPPED", "abort STOPPED", "A STOPPED");
    assertThat(dispatcher.finish(getRun()).isEmpty()).isTrue();
    assertEffects("start E");
  }

  @Test
  void stop_nonOwner_cancelsOnlyOwnMessages() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    sendAs(BOB, "C");
    assertThat(dispatcher.cancel(CHAT, "A", BOB).denied()).isTrue();
    assertThat(dispatcher.cancel(CHAT, "B", BOB).denied()).isTrue();
    assertThat(dispatcher.stop(CHAT, BOB).denied()).isTrue();
    assertEffects("C STOPPED");
    dispatcher.stop(CHAT, OWNER);
    assertEffects("B STOPPED", "abort STOPPED", "A STOPPED");
  }

  @Test
  void stop_requeuesOtherSendersMessagesInOrder() {
    Run<String> run = startRun();
    sendAs(BOB, "B", "C");
    dispatcher.consume(run, dispatcher.takeSteers(run));
    sendAs(BOB, "D");
    clearEffects();
    dispatcher.stop(CHAT, ANN);
    finishRun(CHAT);
    advanceMillis(500);
    assertEffects("abort STOPPED", "A STOPPED", "requeue B", "requeue C", "start B C", "steers");
    assertThat(joinPayloads(dispatcher.takeSteers(getRun()))).isEqualTo("D");
  }

  @Test
  void stop_afterAnswer_isAuthorizedForSteerSender() {
    Run<String> run = startRun();
    sendAs(BOB, "B");
    dispatcher.answer(run);
    dispatcher.takeSteers(run);
    assertThat(dispatcher.stop(CHAT, ANN).abortedRun()).isFalse();
    assertThat(dispatcher.stop(CHAT, BOB).abortedRun()).isTrue();
  }

  @Test
  void cancel_steerOfOtherSender_isDenied() {
    Run<String> run = startRun();
    sendAs(BOB, "B");
    dispatcher.consume(run, dispatcher.takeSteers(run));
    assertThat(dispatcher.cancel(CHAT, "B", ANN).denied()).isTrue();
    assertThat(run.isActive()).isTrue();
  }

  @Test
  void cancel_takenSteer_abortsRun() {
    Run<String> run = startRun();
    send("B");
    dispatcher.takeSteers(run);
    dispatcher.cancel(CHAT, "B", ANN);
    assertEffects("steers", "B STOPPED", "abort STOPPED", "A STOPPED");
  }

  @Test
  void stop_noMatchingMessage_hasNoEffect() {
    assertThat(dispatcher.stop(CHAT, ANN)).isEqualTo(StopResult.empty(false));
    startRun();
    assertThat(dispatcher.cancel(CHAT, "unknown", ANN)).isEqualTo(StopResult.empty(false));
    assertEffects();
  }

  @Test
  void stop_graceExpires_releasesSessionAndIgnoresLateFinish() {
    Run<String> unresponsiveRun = startRun();
    dispatcher.stop(CHAT, ANN);
    send("B");
    advanceMillis(4999);
    assertEffects("abort STOPPED", "A STOPPED");
    advanceMillis(1);
    assertEffects("start B");

    assertThat(dispatcher.finish(unresponsiveRun).isEmpty()).isTrue();
    assertThat(getRun().isActive()).isTrue();
    assertEffects();
  }

  @Test
  void timeout_abortsRunAndKeepsPendingMessages() {
    setMode(Mode.FOLLOWUP);
    spec = new RunSpec(List.of("main"), RunSpec.Steering.NEVER, Duration.ofSeconds(10));
    startRun();
    send("B");
    advanceMillis(10_000);
    finishRun(CHAT);
    assertEffects("abort TIMED_OUT", "A TIMED_OUT", "start B");
  }

  @Test
  void evict_emitsNoRemovalsAndRestoreWaitsForAbortedRun() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    dispatcher.evict(CHAT);
    dispatcher.restore(CHAT, List.of(createMessage("A")), _ -> false, _ -> false);
    assertEffects("abort EVICTED");
    finishAllRuns();
    assertEffects("start A", "idle chat");
  }
}
