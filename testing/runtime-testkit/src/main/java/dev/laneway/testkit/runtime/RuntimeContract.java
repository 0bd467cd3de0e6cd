package dev.laneway.testkit.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.session.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The tests that every agent runtime inherits. They run it on the real pipeline and a real SQLite
 * file.
 *
 * @param <B> the backend, such as {@link FakeModelBackend}
 */
@SuppressWarnings("NullAway.Init")
public abstract class RuntimeContract<B extends AgentBackend> {
  private static final String SESSION = "chat";

  private Path directory;
  protected B backend;
  protected RuntimeGateway gateway;
  private AgentRuntime runtime;

  /** Starts the backend of one test. */
  protected abstract B startBackend() throws Exception;

  /**
   * Creates a runtime that uses {@code backend}. A restart calls it again with the same arguments.
   */
  protected abstract AgentRuntime createRuntime(B backend, Path directory) throws Exception;

  /** Returns false if the agent reports a backend's error as the text of an answer. */
  protected boolean reportsBackendErrors() {
    return true;
  }

  @BeforeEach
  protected final void startBackendAndGateway(@TempDir Path testDirectory) throws Exception {
    directory = testDirectory;
    backend = startBackend();
    startGateway();
  }

  @AfterEach
  protected final void stopGatewayAndBackend() {
    try {
      gateway.close();
    } finally {
      backend.close();
    }
  }

  private void startGateway() throws Exception {
    runtime = createRuntime(backend, directory.resolve("runtime"));
    gateway = new RuntimeGateway(runtime, directory.resolve("laneway.db"));
  }

  protected final void restartGateway() throws Exception {
    gateway.close();
    startGateway();
  }

  /** Completes one turn, and returns the backend's input. */
  protected final String completeTurn(String session, String prompt, String answer)
      throws InterruptedException {
    RuntimeGateway.SentMessage message = gateway.sendMessage(session, prompt);
    AgentBackend.BackendCall call = backend.awaitNextCall();
    call.finishAnswer(answer);
    RuntimeGateway.Result result = gateway.awaitResult(message);
    assertThat(result.outcome()).as("%s", result).isEqualTo(Outcome.ANSWERED);
    assertThat(result.text()).isEqualTo(answer);
    return call.getInput();
  }

  /**
   * Answers every request with {@code answer} until {@code message} has ended, and returns their
   * inputs.
   */
  private List<String> answerUntilEnded(RuntimeGateway.SentMessage message, String answer) {
    List<String> inputs = new ArrayList<>();
    await()
        .atMost(RuntimeGateway.TIMEOUT)
        .pollInterval(Duration.ofMillis(5))
        .pollInSameThread()
        .until(() -> {
          if (backend.getPendingCallCount() > 0) {
            AgentBackend.BackendCall call = backend.awaitNextCall();
            inputs.add(call.getInput());
            call.finishAnswer(answer);
          }
          return gateway.findResult(message).isPresent();
        });
    return inputs;
  }

  @Test
  protected void run_prompt_receivesTextAndSenderAndStreamsAnswer() throws Exception {
    String text = "h\u00e9llo \"quoted\" \\ \u2028 \ud83d\ude00\ndata: second line";
    RuntimeGateway.SentMessage message = gateway.sendMessage(SESSION, text);
    AgentBackend.BackendCall call = backend.awaitNextCall();
    assertThat(call.getInput()).contains(text, RuntimeGateway.SENDER_NAME);

    call.streamText("Before the end, ");
    gateway.awaitStreamedText("Before the end,");
    call.finishAnswer(text);

    assertThat(gateway.awaitResult(message).text()).isEqualTo("Before the end, " + text);
  }

  @Test
  protected void run_laterTurn_keepsConversationAcrossRestartUntilReset() throws Exception {
    completeTurn(SESSION, "first-question", "first-answer");
    restartGateway();
    assertThat(completeTurn(SESSION, "second-question", "second-answer"))
        .containsSubsequence("first-question", "first-answer", "second-question")
        .containsOnlyOnce("first-answer");

    gateway.awaitResult(gateway.sendMessage(SESSION, "/new"));
    assertThat(completeTurn(SESSION, "third-question", "third-answer"))
        .doesNotContain("first-question", "second-answer");
  }

  @Test
  protected void run_twoSessions_areConcurrentAndIsolated() throws Exception {
    RuntimeGateway.SentMessage slow = gateway.sendMessage(SESSION, "private-question");
    AgentBackend.BackendCall slowCall = backend.awaitNextCall();

    assertThat(completeTurn("other", "other-question", "other-answer"))
        .doesNotContain("private-question");

    slowCall.finishAnswer("private-answer");
    assertThat(gateway.awaitResult(slow).text()).isEqualTo("private-answer");
  }

  @Test
  protected void stop_activeRun_cancelsBackendAndKeepsSessionUsable() throws Exception {
    RuntimeGateway.SentMessage message = gateway.sendMessage(SESSION, "long-question");
    AgentBackend.BackendCall call = backend.awaitNextCall();
    call.streamText("Working on it, ");
    gateway.awaitStreamedText("Working on it,");

    gateway.sendMessage(SESSION, "/stop");

    assertThat(gateway.awaitResult(message).outcome()).isEqualTo(Outcome.CANCELLED);
    assertThat(call.getCancellation()).succeedsWithin(RuntimeGateway.TIMEOUT);
    assertThat(completeTurn(SESSION, "next-question", "next-answer")).contains("next-question");
  }

  @Test
  protected void steer_duringRun_reachesBackendAndIsAnswered() throws Exception {
    RuntimeGateway.SentMessage first = gateway.sendMessage(SESSION, "first-question");
    AgentBackend.BackendCall call = backend.awaitNextCall();
    RuntimeGateway.SentMessage second = gateway.sendMessage(SESSION, "late-correction");
    if (!runtime.supportsSteering()) {
      assertThat(backend.getPendingCallCount()).isZero();
    }
    call.finishAnswer("first-answer");

    List<String> inputs = answerUntilEnded(second, "corrected-answer");

    assertThat(inputs).isNotEmpty();
    assertThat(inputs.getLast()).containsOnlyOnce("late-correction");
    assertThat(gateway.awaitResult(second).text()).contains("corrected-answer");
    assertThat(gateway.awaitResult(first).outcome()).isEqualTo(Outcome.ANSWERED);
  }

  @Test
  protected void run_backendError_failsOnlyItsMessage() throws Exception {
    RuntimeGateway.SentMessage message = gateway.sendMessage(SESSION, "bad-question");
    backend.awaitNextCall().rejectRequest("internal-detail");

    RuntimeGateway.Result result = gateway.awaitResult(message);
    if (reportsBackendErrors()) {
      assertThat(result.outcome()).isEqualTo(Outcome.FAILED);
      assertThat(result.text()).isNotBlank().doesNotContain("internal-detail");
      assertThat(result.detail()).isNotBlank();
    }
    completeTurn(SESSION, "good-question", "good-answer");
  }

  @Test
  protected void restart_duringRun_answersInterruptedMessage() throws Exception {
    RuntimeGateway.SentMessage message = gateway.sendMessage(SESSION, "interrupted-question");
    AgentBackend.BackendCall call = backend.awaitNextCall();
    call.streamText("Partial, ");
    gateway.awaitStreamedText("Partial,");

    restartGateway();
    if (!call.getCancellation().isDone()) {
      // A runtime either reattaches to this request or repeats it.
      call.finishAnswer("final-answer");
    }

    assertThat(answerUntilEnded(message, "final-answer"))
        .allMatch(input -> input.contains("interrupted-question"));
    assertThat(gateway.awaitResult(message).text()).endsWith("final-answer");
  }
}
