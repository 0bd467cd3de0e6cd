package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ReasoningEffort;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Api.class)
final class ReasoningReplayTest extends EmbeddedAgentFixture {
  private final Api api;
  private final AgentRuntime agent;

  ReasoningReplayTest(Api api) {
    this.api = api;
    this.agent = createAgent(api);
  }

  @BeforeEach
  void runToolTurn() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    setHandlers(
        call -> call.streamReasoning("SIGNATURE1").streamText("Checking").callTool("echo", "{}"),
        call -> call.streamReasoning("SIGNATURE2").sendAnswer("done"),
        call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("A"));
  }

  private String getLastBody() {
    return calls.getLast().getBody().toString();
  }

  @Test
  void run_unchangedPrefix_replaysStoredData() throws Exception {
    assertThat(getLastBody()).contains("SIGNATURE1");
    createAgent(api).run(session.submitPrompt("B"));
    assertThat(getLastBody()).containsSubsequence("SIGNATURE1", "SIGNATURE2");
    assertThat(formatMessages(calls.getLast()))
        .containsExactly(
            "user: A", "assistant: Checking", "tool: {}", "assistant: done", "user: B");
  }

  @Test
  void run_changedTools_omitsStoredData() throws Exception {
    session.tools.add(createTool("other", "{}", arguments -> arguments));
    agent.run(session.submitPrompt("B"));
    assertThat(getLastBody()).doesNotContain("SIGNATURE");
  }

  @Test
  void run_otherModel_omitsStoredData() throws Exception {
    session.model = "test/other";
    agent.run(session.submitPrompt("B"));
    assertThat(getLastBody()).doesNotContain("SIGNATURE");
  }

  @Test
  void run_rejectedSignature_neverReplaysItAgain() throws Exception {
    calls.clear();
    setHandlers(
        call -> call.sendError(400, "Invalid `signature` in `thinking` block"),
        call -> call.streamReasoning("SIGNATURE3").sendAnswer("ok"));
    agent.run(session.submitPrompt("B"));
    agent.run(session.submitPrompt("C"));
    assertThat(calls).hasSize(3);
    assertThat(getLastBody()).contains("SIGNATURE3").doesNotContain("SIGNATURE1", "SIGNATURE2");
  }

  @Test
  void run_rejectedEffort_usesNearestLevel() throws Exception {
    session.effort = ReasoningEffort.MAX;
    setHandlers(call -> call.sendError(400, "Unsupported effort"), call -> call.sendAnswer("ok"));
    agent.run(session.submitPrompt("B"));
    assertThat(getLastBody()).contains("effort\":\"xhigh\"");
  }
}
