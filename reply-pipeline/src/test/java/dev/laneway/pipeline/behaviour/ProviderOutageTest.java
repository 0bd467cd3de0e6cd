package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.laneway.pipeline.api.ProviderStatus;
import dev.laneway.pipeline.run.AsyncAgentRun;
import dev.laneway.plugin.agent.ProviderCall;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.channel.Sender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class ProviderOutageTest extends PipelineFixture {
  private static final String PROVIDER = "acme/big";
  private static final long SECOND = 1000;
  private static final long MINUTE = 60 * SECOND;

  private final List<String> calledPrompts = new ArrayList<>();
  private Predicate<String> failsFor = _ -> true;
  private Duration retryAfter = Duration.ZERO;
  private boolean interruptsOutput;
  private int executedRunCount;

  @Test
  void outage_manySenders_makesFewCallsAndAnswersAll() {
    List<String> texts = IntStream.range(0, 50).mapToObj(index -> "message " + index).toList();
    texts.forEach(text -> receiveMessage(createDirectMessage(Sender.person(text, text), text)));

    runAgentFor(10 * MINUTE);
    assertThat(calledPrompts).hasSizeBetween(40, 60);
    assertThat(getStates(texts.toArray(String[]::new))).containsOnly("queued");
    assertThat(pipeline.inspector.listLanes()).allMatch(lane -> lane.running().isEmpty());
    assertThat(pipeline.inspector.getSuspendedCount()).isEqualTo(50);
    assertThat(pipeline.inspector.listFailingProviders())
        .extracting(ProviderStatus::provider, ProviderStatus::lastError)
        .containsExactly(tuple(PROVIDER, "503"));

    failsFor = _ -> false;
    runAgentFor(16 * SECOND);
    assertThat(getStates(texts.toArray(String[]::new))).containsOnly("answered");
    assertThat(pipeline.inspector.listFailingProviders()).isEmpty();
  }

  @Test
  void outage_after30Seconds_notifiesOnceAcrossRestart() {
    receiveFromAnn("A");
    runAgentFor(29 * SECOND);
    assertThat(listSentTexts()).isEmpty();

    runAgentFor(2 * SECOND);
    restartGateway();
    runAgentFor(5 * MINUTE);

    assertThat(listSentTexts()).singleElement().asString().contains("unavailable right now");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A");
  }

  @Test
  void outage_exceedsRetryWindowInUptime_failsWithCause() {
    receiveFromAnn("A");
    runAgentFor(40 * MINUTE);
    advanceClockOnly(24 * 60 * MINUTE);
    restartGateway();

    runAgentFor(19 * MINUTE);
    assertThat(getStates("A")).containsExactly("queued");

    runAgentFor(3 * MINUTE);
    assertThat(getStates("A")).containsExactly("failed");
    assertThat(getLastSentText()).isEqualTo("No answer: the model is overloaded.");
    assertThat(findMessage("A").state().outcome().detail()).contains("retryWindow", "503");
  }

  @Test
  void outage_retryAfter_blocksAllSessionsUntilThen() {
    retryAfter = Duration.ofSeconds(45);
    receiveFromAnn("A");
    runAgentFor(SECOND);
    failsFor = _ -> false;
    receiveMessage(createDirectMessage(BOB, "B"));

    runAgentFor(43 * SECOND);
    assertThat(calledPrompts).containsExactly("A");

    runAgentFor(2 * SECOND);
    assertThat(getStates("A", "B")).containsOnly("answered");
  }

  @Test
  void request_failsWhileOthersSucceed_delaysNobodyAndFailsAlone() {
    failsFor = "poison"::equals;
    receiveFromAnn("poison");
    runAgentFor(MINUTE);

    for (int index = 0; index < 10; index++) {
      String text = "B" + index;
      receiveMessage(createDirectMessage(BOB, text));
      executeNewRuns();
      assertThat(getStates(text)).containsExactly("answered");
      runAgentFor(15 * SECOND);
    }

    assertThat(getStates("poison")).containsExactly("failed");
    assertThat(findMessage("poison").state().outcome().detail()).contains("otherwise available");
  }

  @Test
  void retryWindow_endsWhileFaultyRequestsTakeProbes_answersInLastAttempt() {
    receiveFromAnn("A");
    runAgentFor(59 * MINUTE);
    IntStream.range(0, 20)
        .mapToObj(index -> "poison " + index)
        .forEach(text -> receiveMessage(createDirectMessage(Sender.person(text, text), text)));
    executeNewRuns();
    failsFor = text -> text.startsWith("poison");

    runAgentFor(MINUTE + 2 * SECOND);

    assertThat(getStates("A")).containsExactly("answered");
  }

  @Test
  void output_alwaysInterruptedWithoutOtherTraffic_isRetriedRarely() {
    interruptsOutput = true;
    receiveFromAnn("A");

    runAgentFor(61 * MINUTE);

    assertThat(getStates("A")).containsExactly("failed");
    assertThat(calledPrompts).hasSizeBetween(15, 25);
  }

  @Test
  void output_longInterruptionEndsAndAnotherCallSucceeds_isRetriedImmediately() {
    interruptsOutput = true;
    receiveFromAnn("A");
    runAgentFor(20 * MINUTE);
    failsFor = _ -> false;

    receiveMessage(createDirectMessage(BOB, "B"));
    runAgentFor(SECOND);

    assertThat(getStates("A", "B")).containsOnly("answered");
  }

  @Test
  void reload_duringRetryAfter_resumesAllRuns() {
    retryAfter = Duration.ofMinutes(30);
    receiveFromAnn("A");
    runAgentFor(SECOND);
    receiveMessage(createDirectMessage(BOB, "B"));
    runAgentFor(MINUTE);
    failsFor = _ -> false;

    pipeline.lifecycle.applySettings();
    runAgentFor(SECOND);

    assertThat(getStates("A", "B")).containsOnly("answered");
    assertThat(pipeline.inspector.listFailingProviders()).isEmpty();
  }

  @Test
  void stop_whileSuspended_cancelsWithoutFurtherCalls() {
    receiveFromAnn("A");
    executeNewRuns();

    receiveFromAnn("/stop");
    runAgentFor(MINUTE);

    assertThat(getStates("A")).containsExactly("cancelled");
    assertThat(calledPrompts).containsExactly("A");
    assertThat(pipeline.sessions.size()).isZero();
  }

  @Test
  void edit_whileSuspended_replacesPromptAndHistory() {
    receiveFromAnn("A");
    executeNewRuns();

    assertThat(awaitResult(platform.inbox.edit("ann", "A", "corrected"))).isTrue();
    failsFor = _ -> false;
    runAgentFor(SECOND);

    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user corrected", "assistant re corrected");
  }

  @Test
  void delete_whileSuspended_removesTextFromHistory() {
    receiveFromAnn("secret");
    executeNewRuns();

    assertThat(awaitResult(platform.inbox.delete("ann", "secret"))).isTrue();

    assertThat(getStates("secret")).containsExactly("cancelled");
    assertThat(readHistory(ANN_SESSION))
        .containsExactly("user [The sender deleted this message.]", "stopped");
  }

  @Test
  void steer_whileSuspended_joinsResumedRun() {
    receiveFromAnn("A");
    executeNewRuns();
    receiveFromAnn("B");

    advanceTime(SECOND);

    assertThat(consumeSteers()).containsExactly("B");
    commitAnswer("both");
    assertThat(getStates("A", "B")).containsOnly("answered");
  }

  @Test
  void watchdog_unresponsiveCall_suspendsAndRetries() {
    receiveFromAnn("A");
    assertThat(getLatestRun().tryBeginProviderCall(PROVIDER)).isPresent();
    executedRunCount = 1;

    while (!getLatestRun().isAborted()) {
      advanceTime(SECOND);
    }
    endAbortedRuns();
    failsFor = _ -> false;
    runAgentFor(2 * SECOND);

    assertThat(getStates("A")).containsExactly("answered");
    assertThat(readHistory(ANN_SESSION)).containsExactly("user A", "assistant re A");
  }

  @Test
  void output_interruptedForEveryRequest_isAnsweredAfterOutage() {
    interruptsOutput = true;
    receiveFromAnn("A");
    receiveMessage(createDirectMessage(BOB, "B"));

    runAgentFor(2 * MINUTE);
    assertThat(getStates("A", "B")).containsOnly("queued");
    assertThat(calledPrompts).hasSizeLessThan(20);

    failsFor = _ -> false;
    runAgentFor(16 * SECOND);
    assertThat(getStates("A", "B")).containsOnly("answered");
  }

  @Test
  void output_interruptedWhileOthersComplete_failsAfterFourAttempts() {
    interruptsOutput = true;
    failsFor = "poison"::equals;
    receiveFromAnn("poison");

    for (int index = 0; index < 40; index++) {
      runAgentFor(SECOND / 4);
      receiveMessage(createDirectMessage(BOB, "B" + index));
    }

    assertThat(getStates("poison")).containsExactly("failed");
    assertThat(calledPrompts).filteredOn("poison"::equals).hasSize(4);
  }

  @Test
  void probe_abortedByStop_doesNotBlockBreaker() {
    retryAfter = Duration.ofSeconds(1);
    receiveFromAnn("A");
    executeNewRuns();
    advanceTime(2 * SECOND);
    assertThat(getLatestRun().tryBeginProviderCall(PROVIDER)).isPresent();
    executedRunCount = runs.size();
    receiveMessage(createDirectMessage(BOB, "B"));
    executeNewRuns();
    failsFor = _ -> false;

    receiveFromAnn("/stop");
    runAgentFor(SECOND);

    assertThat(getStates("B")).containsExactly("answered");
  }

  private void restartGateway() {
    executedRunCount = 0;
    restart();
  }

  private void runAgentFor(long millis) {
    executeNewRuns();
    for (long elapsed = 0; elapsed < millis; elapsed += 250) {
      advanceTime(250);
      executeNewRuns();
    }
  }

  /** Acts as an agent runtime with one model, for each run that has started since the last call. */
  private void executeNewRuns() {
    while (executedRunCount < runs.size()) {
      AsyncAgentRun run = runs.get(executedRunCount++);
      String prompt = run.context().prompt().getFirst().text();
      Optional<ProviderCall> call = run.tryBeginProviderCall(PROVIDER);
      call.ifPresent(_ -> calledPrompts.add(prompt));
      if (call.isPresent() && !failsFor.test(prompt)) {
        call.get().reportSuccess();
        call.get().close();
        run.commitAnswer("re " + prompt, TokenUsage.NONE);
      } else {
        if (interruptsOutput) {
          call.ifPresent(ProviderCall::reportSuccess);
        }
        call.ifPresent(failed -> failed.reportTransientFailure("503", retryAfter));
        run.reportEnd(new ProviderUnavailableException("the model is overloaded", "503"));
      }
      runUntilIdle();
    }
  }
}
