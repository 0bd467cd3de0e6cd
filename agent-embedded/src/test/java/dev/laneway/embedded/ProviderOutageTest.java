package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ProviderOutageTest extends EmbeddedAgentFixture {
  private final AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
  private final AgentRuntime agentWithFallback =
      createFactory(Map.of("a", createProviderConfig(server, Api.OPENAI_COMPLETIONS, null)))
          .createRuntime(createSettings("a/first", "a/second"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "7|PT7S",
        "Tue, 01 Jan 2030 00:00:07 GMT|PT7S",
        "Mon, 01 Jan 2029 00:00:07 GMT|PT0S",
        "soon|PT0S",
        "999999|PT1H"
      })
  void run_retryAfter_isReportedToBreaker(String header, String expectedDelay) {
    setHandlers(call -> call.sendRateLimitError(header));
    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class);
    assertThat(session.providerReports).containsExactly("test/fake transient " + expectedDelay);
  }

  @Test
  void run_openBreaker_callsOnlyFallback() throws Exception {
    session.openBreakers.add("a/first");
    setHandlers(call -> call.streamText("from ").sendAnswer(call.getModel()));
    agentWithFallback.run(session.submitPrompt("A"));
    assertThat(session.answer).isEqualTo("from second");
    assertThat(session.providerReports).containsExactly("a/second success");
  }

  @Test
  void run_allBreakersOpen_suspendsWithoutCall() {
    session.openBreakers.addAll(List.of("a/first", "a/second"));
    assertThatThrownBy(() -> agentWithFallback.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class);
    assertThat(server.getCallCount()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"503, 401", "401, 503"})
  void run_oneTransientAndOnePermanentFailure_suspends(int firstStatus, int secondStatus) {
    setHandlers(
        call -> call.sendError(firstStatus, "no"), call -> call.sendError(secondStatus, "no"));
    assertThatThrownBy(() -> agentWithFallback.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class)
        .hasMessage("the model's server is failing (503)");
  }

  @ParameterizedTest
  @CsvSource({"401, permanent", "404, permanent", "400, success"})
  void run_clientError_failsImmediately(int status, String expectedReport) {
    setHandlers(call -> call.sendError(status, "no"));
    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isExactlyInstanceOf(AgentException.class);
    assertThat(session.providerReports).containsExactly("test/fake " + expectedReport);
  }

  @Test
  void run_interruptedStream_reportsFailureAfterSuccess() {
    setHandlers(call -> call.streamText("half").disconnect());
    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class);
    assertThat(session.providerReports)
        .containsExactly("test/fake success", "test/fake transient PT0S");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "tool calls", "event"})
  void run_endlessStream_failsAtSizeLimit(String content) {
    String fragment = "x".repeat(100_000);
    setHandlers(call -> {
      for (int i = 0; !call.getCancellation().isDone(); i++) {
        switch (content) {
          case "text" -> call.streamText(fragment);
          case "tool calls" -> call.streamToolCall(new ModelCall.ToolUse("id" + i, "echo", ""));
          default -> call.streamRawEvents("data: " + fragment + "\n");
        }
      }
    });
    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isExactlyInstanceOf(AgentException.class)
        .hasMessage("the model's response is too large");
  }
}
