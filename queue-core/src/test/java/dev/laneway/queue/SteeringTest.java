package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class SteeringTest extends QueueFixture {
  private void setSteering(RunSpec.Steering steering) {
    spec = new RunSpec(spec.lanes(), steering, null);
  }

  @Test
  void takeSteers_returnsAllPendingAndSharesAnswer() {
    Run<String> run = startRun();
    send("B", "C");
    assertEffects("steers", "steers");
    Batch<String> steers = dispatcher.takeSteers(run);
    assertThat(joinPayloads(steers)).isEqualTo("B C");
    assertThat(dispatcher.takeSteers(run).isEmpty()).isTrue();
    assertThat(dispatcher.hasSteers(run)).isTrue();

    dispatcher.consume(run, steers);
    assertThat(dispatcher.hasSteers(run)).isFalse();
    assertThat(joinPayloads(dispatcher.answer(run))).isEqualTo("A B C");
    assertThat(dispatcher.finish(run).isEmpty()).isTrue();
    assertEffects("idle chat");
  }

  @Test
  void finish_unconsumedSteer_keepsQueuePosition() {
    Run<String> run = startRun();
    send("B");
    dispatcher.takeSteers(run);
    send("C");
    clearEffects();
    assertThat(joinPayloads(dispatcher.finish(run))).isEqualTo("A");
    advanceMillis(500);
    assertEffects("start B", "steers");
    assertThat(joinPayloads(dispatcher.takeSteers(getRun()))).isEqualTo("C");
  }

  @Test
  void giveBack_laterSteer_doesNotOvertake() {
    Run<String> run = startRun();
    send("B");
    dispatcher.giveBack(run, dispatcher.takeSteers(run));
    send("C");
    assertThat(dispatcher.hasSteers(run)).isFalse();
    assertThat(dispatcher.takeSteers(run).isEmpty()).isTrue();
    finishRun(CHAT);
    advanceMillis(500);
    assertEffects("steers", "start B", "steers");
  }

  @Test
  void takeSteers_otherAudience_returnsEmpty() {
    Run<String> run = startRun();
    audience = "elsewhere";
    send("B");
    assertThat(dispatcher.takeSteers(run).isEmpty()).isTrue();
    finishAllRuns();
    assertEffects("start B", "idle chat");
  }

  @Test
  void submit_steeringDisabled_runsSeparateTurns() {
    setSteering(RunSpec.Steering.NEVER);
    startRun();
    send("B", "C");
    finishAllRuns();
    assertEffects("start B", "start C", "idle chat");
  }

  @Test
  void submit_debouncedSteering_notifiesOnceAfterInterval() {
    setSteering(RunSpec.Steering.AFTER_QUIET_WINDOW);
    Run<String> run = startRun();
    send("B");
    advanceMillis(300);
    send("C");
    advanceMillis(499);
    assertThat(dispatcher.takeSteers(run).isEmpty()).isTrue();
    assertEffects();
    advanceMillis(1);
    assertEffects("steers");
    assertThat(joinPayloads(dispatcher.takeSteers(run))).isEqualTo("B C");
  }

  @Test
  void cancel_debouncedSteer_emitsNoNotification() {
    setSteering(RunSpec.Steering.AFTER_QUIET_WINDOW);
    Run<String> run = startRun();
    send("B");
    dispatcher.cancel(CHAT, "B", ANN);
    advanceMillis(500);
    send("C");
    assertEffects("B STOPPED");
    assertThat(dispatcher.hasSteers(run)).isFalse();
  }

  @Test
  void consume_abortedRun_leavesSteerPending() {
    Run<String> run = startRun();
    sendAs(BOB, "B");
    Batch<String> steers = dispatcher.takeSteers(run);
    dispatcher.stop(CHAT, ANN);
    dispatcher.consume(run, steers);
    assertThat(dispatcher.takeSteers(run).isEmpty()).isTrue();
    assertThat(dispatcher.finish(run).isEmpty()).isTrue();
    assertThat(dispatcher.isWaiting(CHAT, "B")).isTrue();
  }
}
