package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class LanesTest extends QueueFixture {
  @Test
  void submit_mainLaneFull_queuesInFifoOrder() {
    sendTo("a", "b", "c", "d", "e", "f");
    assertEffects("start a", "start b", "start c", "start d");

    advanceMillis(2500);
    finishRun("c");
    assertEffects("start e", "idle c");
    assertThat(lastStart.waitedMillis()).isEqualTo(2500);
    assertThat(lastStart.depth()).isEqualTo(1);
    assertThat(dispatcher.lanes())
        .contains(new LaneStatus("main", 4, List.of("a", "b", "d", "e"), List.of("f")));
  }

  @Test
  void submit_unconfiguredLane_hasCapOneAndIsRemovedWhenIdle() {
    setLanes("odd");
    sendTo("a", "b");
    assertEffects("start a");
    finishRun("a");
    finishRun("b");
    assertThat(dispatcher.lanes()).extracting(LaneStatus::name).containsExactly("main", "subagent");
    assertThat(dispatcher.isIdle()).isTrue();
    assertThat(timers.hasTasks()).isFalse();
  }

  @Test
  void submit_longActiveRun_startsNoSecondRun() {
    setMode(Mode.FOLLOWUP);
    startRun();
    advanceMillis(45_000);
    send("B");
    advanceMillis(45_000);
    assertEffects();
    finishRun(CHAT);
    assertEffects("start B");
  }

  @Test
  void finish_sessionHasMoreMessages_rejoinsLaneAtTail() {
    setLaneCaps(Map.of());
    setMode(Mode.FOLLOWUP);
    setDebounce(Duration.ZERO);
    startRun();
    send("B");
    sendTo("other");
    finishRun(CHAT);
    assertEffects("start other");
    finishRun("other");
    assertEffects("start B", "idle other");
  }

  @Test
  void submit_backgroundLaneFull_doesNotDelayMainLane() {
    setLanes("cron", "cron-nested");
    IntStream.range(0, 500).forEach(job -> sendTo("job" + job));
    assertEffects("start job0");
    setLanes("main");
    startRun();
    finishRun("job0");
    assertEffects("start job1", "idle job0");
  }

  @Test
  void submit_secondLaneFull_holdsFirstPermit() {
    setLanes("inner");
    sendTo("a");
    setLanes("outer", "inner");
    sendTo("b");
    setLanes("outer");
    sendTo("c");
    assertEffects("start a");

    dispatcher.stop("b", ANN);
    assertEffects("b STOPPED", "start c", "idle b");
    assertThat(dispatcher.depth("inner")).isZero();
  }

  @Test
  void cancel_headMessage_requestsLanesOfNextMessage() {
    setLanes("slow");
    sendTo("other");
    send("A");
    setLanes("main");
    send("B");
    dispatcher.cancel(CHAT, "A", ANN);
    advanceMillis(500);
    assertEffects("start other", "A STOPPED", "start B");
    assertThat(dispatcher.depth("slow")).isZero();
  }

  @Test
  void configure_appliesHigherCapImmediatelyAndLowerCapAsRunsEnd() {
    setLaneCaps(Map.of("main", 1));
    sendTo("a", "b", "c");
    setLaneCaps(Map.of("main", 2));
    assertEffects("start a", "start b");
    setLaneCaps(Map.of("main", 1));
    finishRun("a");
    assertEffects("idle a");
    finishRun("b");
    assertEffects("start c", "idle b");
  }

  @Test
  void timeout_excludesLaneWaitTime() {
    setLaneCaps(Map.of());
    sendTo("a");
    dispatcher.pause(runs.get("a"));
    spec = new RunSpec(List.of("main"), RunSpec.Steering.NEVER, Duration.ofSeconds(1));
    sendTo("b");
    advanceMillis(1_000_000);
    finishRun("a");
    advanceMillis(999);
    assertEffects("start a", "start b", "idle a");
    assertThat(diagnoses).isEmpty();
    advanceMillis(1);
    assertEffects("abort TIMED_OUT", "b TIMED_OUT");
  }

  @Test
  void drain_startsNoNewRuns() {
    startRun();
    dispatcher.drain();
    sendTo("a");
    setLanes();
    sendTo("without-lanes");
    finishRun(CHAT);
    assertEffects("idle chat");
  }

  @Test
  void constructors_invalidSettings_throw() {
    assertThatThrownBy(() -> setLanes("main", "main")).hasMessageContaining("duplicates");
    assertThatThrownBy(() -> setLaneCaps(Map.of("main", 0))).hasMessageContaining("at least 1");
    assertThatThrownBy(() -> setDebounce(Duration.ofSeconds(Long.MAX_VALUE)))
        .hasMessageContaining("100 years");
  }
}
