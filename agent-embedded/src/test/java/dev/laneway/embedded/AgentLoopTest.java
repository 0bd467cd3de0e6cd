package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ModelsConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.embedded.model.DemoModel;
import dev.laneway.embedded.model.LanguageModel;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.RunActivity;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.ToolCall;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

final class AgentLoopTest extends EmbeddedAgentFixture {
  private static final Api API = Api.OPENAI_COMPLETIONS;

  private final AgentRuntime agent = createAgent(API);

  @Test
  void run_steerDuringFinalCall_continuesRun() throws Exception {
    setHandlers(
        call -> {
          session.submitSteer("B");
          call.sendAnswer("a");
        },
        call -> call.sendAnswer("b"));
    agent.run(session.submitPrompt("A"));

    assertThat(formatMessages(calls.getLast()))
        .containsExactly("user: A", "assistant: a", "user: B");
    assertThat(session.answer).isEqualTo("b");
  }

  @Test
  void run_failedCall_doesNotConsumeSteer() {
    session.submitPrompt("A").submitSteer("B");
    setHandlers(call -> call.sendError(400, "no"));

    assertThatThrownBy(() -> agent.run(session))
        .hasMessage("the model's server refused the request (400)");
    assertThat(calls).extracting(ModelCall::getLastText).containsExactly("A\n\nB");
    assertThat(session.events).isEmpty();
  }

  @Test
  void run_iterationLimitReached_fails() {
    setHandlers(call -> call.callTool("again", "{}"));

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .hasMessageContaining("limit of 100");
    assertThat(calls).hasSize(100);
    assertThat(session.entries.getLast()).isInstanceOf(Entry.ToolResult.class);
  }

  @Test
  void run_toolsUnsupported_omitsTools() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    setHandlers(
        call -> call.sendError(400, "gemma does not support tools"), call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));
    agent.run(session.submitPrompt("B"));

    assertThat(calls).extracting(call -> call.getToolNames().size()).containsExactly(1, 0, 0);
  }

  @Test
  void run_emptyReply_fails() {
    setHandlers(ModelCall::finishResponse);

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .hasMessage("the model gave an empty answer");
  }

  @Test
  void run_noReportedUsage_estimatesUsage() throws Exception {
    setHandlers(call ->
        call.streamText("ok")
            .streamRawEvents("data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"eos\"}]}\n\n")
            .disconnect());
    agent.run(session.submitPrompt("word ".repeat(600)));

    assertThat(session.answer).isEqualTo("ok");
    assertThat(session.usage.inputTokens()).isBetween(600L, 1100L);
  }

  @Test
  void run_providerError_redactsApiKeyInDetail() {
    setHandlers(call -> call.sendError(401, "Incorrect key " + API_KEY));

    AgentException failure =
        Assertions.assertThrows(AgentException.class, () -> agent.run(session.submitPrompt("A")));
    assertThat(failure).hasMessage("the model's server denied access (401)");
    assertThat(failure.getDetail()).contains("Incorrect key ***").doesNotContain(API_KEY);
    assertThat(calls).hasSize(1);
  }

  @Test
  void run_readTimeout_suspendsAndDisconnects() throws Exception {
    setHandlers(ModelCall::sendHeaders);
    AgentRuntime agentWithTimeout =
        createFactory(Map.of("test", createProviderConfig(server, API, 1)))
            .createRuntime(createSettings("test/fake"));

    assertThatThrownBy(() -> agentWithTimeout.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class)
        .hasMessageContaining("timed out");
    calls.getFirst().getCancellation().get(10, TimeUnit.SECONDS);
  }

  @Test
  void run_primaryRateLimited_usesFallbackForRestOfRun() throws Exception {
    try (FakeModel fallbackServer = FakeModel.start()) {
      setHandlers(call -> call.sendRateLimitError("30"));
      fallbackServer.enqueueHandlers(
          call -> call.callTool("any", "{}"), call -> call.sendAnswer("from " + call.getModel()));
      createFactory(
              Map.of(
                  "a",
                  createProviderConfig(server, API, null),
                  "b",
                  createProviderConfig(fallbackServer, Api.ANTHROPIC_MESSAGES, null)))
          .createRuntime(createSettings("a/first", "b/org/second"))
          .run(session.submitPrompt("A"));

      assertThat(session.answer).isEqualTo("from org/second");
      assertThat(calls).hasSize(1);
      assertThat(time.sleeps).isEmpty();
    }
  }

  @Test
  void run_failureAfterStreamedText_skipsFallback() {
    setHandlers(call -> call.streamText("half").disconnect());
    AgentRuntime agentWithFallback =
        createFactory(Map.of("a", createProviderConfig(server, API, null)))
            .createRuntime(createSettings("a/first", "a/second"));

    assertThatThrownBy(() -> agentWithFallback.run(session.submitPrompt("A")))
        .hasMessageContaining("was interrupted");
    assertThat(calls).hasSize(1);
  }

  @Test
  void run_sessionSelectsModel_usesSelectedModel() throws Exception {
    AgentRuntime agentWithModels =
        createAgent(API, new ModelConfig("big", null, List.of(), null, 77));
    assertThat(agentWithModels.getModels()).containsExactly("test/fake", "test/big");

    setHandlers(call -> call.sendAnswer(call.getModel() + " " + call.getBody().path("max_tokens")));
    session.model = "test/big";
    agentWithModels.run(session.submitPrompt("A"));
    assertThat(session.answer).isEqualTo("big 77");
  }

  @Test
  void demoModel_steer_identifiesItselfAndEchoesInput() throws Exception {
    var steeringClock =
        new Time() {
          @Override
          public Instant instant() {
            return time.instant();
          }

          @Override
          public void sleep(Duration duration) {
            time.sleep(duration);
            if (duration.toSeconds() > 0) {
              session.submitSteer("B");
            }
          }
        };
    try (var factory =
        new EmbeddedRuntimeFactory(
            new ModelsConfig(ModelsConfig.Mode.REPLACE, Map.of()), Map.of(), steeringClock)) {
      factory.createRuntime(createSettings()).run(session.submitPrompt("A"));
    }

    assertThat(session.answer).contains("no LLM", "“A”", "“B”, steered in");
    assertThat(session.activities).contains(new RunActivity.ToolUse("pretend_tool"));
    assertThat(time.sleeps.stream().reduce(Duration.ZERO, Duration::plus))
        .isGreaterThan(Duration.ofSeconds(8));
  }

  @Test
  void demoModel_afterInterrupt_startsNewTurn() throws Exception {
    LanguageModel.Reply reply = continueInterruptedDemo(new ModelMessage.User("B", List.of()));

    assertThat(reply.text()).doesNotContain("steered in");
    assertThat(reply.calls()).hasSize(1);
  }

  @Test
  void demoModel_afterCrashDuringTool_resumesRun() throws Exception {
    assertThat(continueInterruptedDemo().text()).contains("“A”");
  }

  private LanguageModel.Reply continueInterruptedDemo(ModelMessage... laterMessages)
      throws InterruptedException {
    var demo = new DemoModel(time);
    List<ModelMessage> abortedHistory =
        new ArrayList<>(
            List.of(
                new ModelMessage.User("A", List.of()),
                new ModelMessage.Assistant("", List.of(new ToolCall("1", "pretend_tool", "{}"))),
                new ModelMessage.ToolResult("1", "pretend_tool", "unknown", true)));
    abortedHistory.addAll(List.of(laterMessages));
    var noOpListener =
        new LanguageModel.Listener() {
          @Override
          public void onText(String delta) {}

          @Override
          public void onProgress() {}
        };

    return demo.generateReply(
        new LanguageModel.Request(
            "", abortedHistory, List.of(demo.getBuiltInTools().getFirst().getSpec())),
        noOpListener);
  }
}
