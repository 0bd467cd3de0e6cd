package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class WatchdogTest extends QueueFixture {
  private List<String> formatDiagnoses() {
    return diagnoses.stream()
        .map(diagnosis ->
            diagnosis.ageMillis() / 1000 + "s " + diagnosis.kind() + " " + diagnosis.recovery())
        .toList();
  }

  @Test
  void check_progressingRun_reportsWithBackoffAndNeverAborts() {
    Run<String> run = startRun();
    for (int i = 0; i < 100; i++) {
      advanceMillis(10_000);
      run.progress(false);
    }
    assertThat(formatDiagnoses())
        .containsExactly(
            "120s LONG_RUNNING NONE",
            "240s LONG_RUNNING NONE",
            "480s LONG_RUNNING NONE",
            "960s LONG_RUNNING NONE");
    assertEffects();
  }

  @Test
  void check_idleModelCall_isLongRunningUntilAbortThreshold() {
    startRun().progress(true);
    advanceMillis(359_999);
    assertEffects();
    advanceMillis(1);
    assertEffects("abort STALLED", "A STALLED");
    assertThat(formatDiagnoses())
        .containsExactly(
            "120s LONG_RUNNING NONE", "240s LONG_RUNNING NONE", "360s STALLED ABORTED");
  }

  @Test
  void check_blockedTool_reportsThenAbortsThenReleases() {
    setMode(Mode.FOLLOWUP);
    startRun();
    send("B");
    advanceMillis(365_000);
    assertThat(formatDiagnoses())
        .containsExactly(
            "120s STALLED NONE",
            "240s STALLED NONE",
            "360s STALLED ABORTED",
            "365s STUCK RELEASED");
    assertEffects("abort STALLED", "A STALLED", "start B");
  }

  @Test
  void check_kindChanges_reportsImmediately() {
    Run<String> run = startRun();
    advanceMillis(120_000);
    run.progress(false);
    advanceMillis(30_000);
    assertThat(formatDiagnoses()).containsExactly("120s STALLED NONE", "150s LONG_RUNNING NONE");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void check_deadWorker_releasesRunEvenIfPaused(boolean paused) {
    Run<String> run = startRun();
    run.watch(() -> false);
    if (paused) {
      dispatcher.pause(run);
    }
    advanceMillis(120_000);
    assertEffects("abort LOST", "A LOST", "idle chat");
    assertThat(diagnoses).extracting(Diagnosis::kind).containsExactly(Diagnosis.Kind.STUCK);
    assertThat(timers.hasTasks()).isFalse();
  }

  @Test
  void pause_excludesPausedTimeFromAge() {
    Run<String> run = startRun();
    advanceMillis(60_000);
    dispatcher.pause(run);
    advanceMillis(3_600_000);
    dispatcher.resume(run);
    advanceMillis(59_999);
    assertThat(formatDiagnoses()).isEmpty();
    advanceMillis(1);
    assertThat(formatDiagnoses()).containsExactly("120s LONG_RUNNING NONE");
  }

  @Test
  void check_lostDebounceTimer_startsRun() {
    Timers lossyTimers =
        new Timers() {
          @Override
          public long now() {
            return timers.now();
          }

          @Override
          public Timer schedule(long delayMillis, Runnable task) {
            return timers.schedule(delayMillis, delayMillis == 500 ? () -> {} : task);
          }
        };
    List<Effect<String>> effects = new ArrayList<>();
    var lossyDispatcher = new Dispatcher<String>(QueueOptions.DEFAULTS, lossyTimers, effects::add);
    setMode(Mode.FOLLOWUP);
    lossyDispatcher.submit(CHAT, createMessage("A"));
    lossyDispatcher.submit(CHAT, createMessage("B"));
    lossyDispatcher.finish(((Effect.Start<String>) effects.removeFirst()).run());
    advanceMillis(150_000);
    assertThat(effects).hasExactlyElementsOfTypes(Effect.Diagnosed.class, Effect.Start.class);
  }

  @Test
  void check_shortThresholds_scalesInterval() {
    var shortThresholds =
        new QueueOptions.Thresholds(Duration.ofMillis(200), Duration.ofMillis(400));
    dispatcher.configure(new QueueOptions(Map.of(), Duration.ofSeconds(5), shortThresholds));
    startRun();
    advanceMillis(400);
    assertEffects("abort STALLED", "A STALLED");
  }

  @Test
  void configure_watchdogDisabled_abortsNothing() {
    startRun();
    dispatcher.configure(new QueueOptions(Map.of(), Duration.ofSeconds(5), null));
    advanceMillis(86_400_000);
    assertEffects();
    assertThat(diagnoses).isEmpty();
  }
}
