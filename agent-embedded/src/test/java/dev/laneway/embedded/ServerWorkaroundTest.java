package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.config.Secret;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ServerWorkaroundTest extends EmbeddedAgentFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "OPENAI_COMPLETIONS|Unrecognized request argument supplied: stream_options|/stream_options",
        "OPENAI_COMPLETIONS|'max_tokens' is not supported with this model. Use"
            + " 'max_completion_tokens' instead.|/max_tokens",
        "OPENAI_RESPONSES|Encrypted content is not supported with this model.|/include",
        "OPENAI_RESPONSES|prompt_cache_retention is not supported on this"
            + " model|/prompt_cache_retention",
        "OPENAI_RESPONSES|Unknown parameter: 'prompt_cache_key'.|/prompt_cache_key",
        "ANTHROPIC_MESSAGES|cache_control.ttl: Extra inputs are not permitted|/cache_control/ttl",
        "ANTHROPIC_MESSAGES|cache_control: Extra inputs are not permitted|/cache_control"
      })
  void run_rejectedField_omitsItFromLaterRequests(Api api, String error, String pointer)
      throws Exception {
    setHandlers(call -> call.sendError(400, error), call -> call.sendAnswer("ok"));
    AgentRuntime agent =
        createAgent(
            api,
            new ModelConfig("fake", null, List.of(), null, 77, Map.of("cacheRetention", "long")));
    agent.run(session.submitPrompt("A"));
    agent.run(session.submitPrompt("B"));
    assertThat(calls)
        .extracting(call -> call.getBody().at(pointer).isMissingNode())
        .containsExactly(false, true, true);
  }

  @Test
  void run_defaultOutputLimitRejected_lowersLimit() throws Exception {
    setHandlers(
        call -> call.sendError(400, "max_tokens: 32000 > 8192, which is the maximum allowed"),
        call -> call.sendAnswer("ok"));
    createBuiltInAgent("anthropic", createModelConfig("claude", Map.of()))
        .run(session.submitPrompt("A"));
    assertThat(calls.getFirst().getBody().path("max_tokens").asInt()).isEqualTo(32_000);
    assertThat(calls.getLast().getBody().path("max_tokens").asInt()).isBetween(1, 8192);
    assertThat(calls.getLast().getHeaders()).containsEntry("anthropic-version", "2026-10-21");
  }

  @Test
  void run_missingThoughtSignature_sendsPlaceholder() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    setHandlers(
        call -> call.callTool("echo", "{}"),
        call -> call.sendError(400, "Function call is missing a thought_signature"),
        call -> call.sendAnswer("ok"));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("A"));
    assertThat(calls.getLast().getBody().findValuesAsText("thought_signature"))
        .containsExactly("skip_thought_signature_validator");
  }

  @Test
  void run_deepSeekToolCall_replaysReasoningContent() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    setHandlers(
        call ->
            call.streamRawEvents(
                    toJson("data: {'choices':[{'delta':{'reasoning_content':'plan'}}]}\n\n"))
                .callTool("echo", "{}"),
        call -> call.sendAnswer("ok"));
    createBuiltInAgent("deepseek", createModelConfig("chat", Map.of()))
        .run(session.submitPrompt("A"));
    assertThat(calls.getLast().getBody().findValuesAsText("reasoning_content"))
        .containsExactly("plan");
  }

  @Test
  void run_errorRequiresResponsesApi_switchesApi() throws Exception {
    setHandlers(
        call -> call.sendError(400, "To use function tools, use /v1/responses"),
        call -> call.sendAnswer("ok"));
    createAgent(null).run(session.submitPrompt("A"));
    assertThat(server.getLastRequestLine()).startsWith("POST /v1/responses");
  }

  @Test
  void run_azureDeploymentUrl_sendsApiKeyHeader() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    String path = "/openai/deployments/gpt";
    var provider =
        new ProviderConfig(
            URI.create(server.getBaseUrl()).resolve(path + "?api-version=1"),
            new Secret(API_KEY),
            null,
            Map.of(),
            null,
            List.of());
    createFactory(Map.of("cloud", provider))
        .createRuntime(createSettings("cloud/gpt"))
        .run(session.submitPrompt("A"));
    assertThat(server.getLastRequestLine())
        .startsWith("POST " + path + "/chat/completions?api-version=1 ");
    assertThat(calls.getFirst().getHeaders())
        .containsEntry("api-key", API_KEY)
        .doesNotContainKey("authorization");
  }

  @Test
  void run_pingEvents_reportProgress() throws Exception {
    String ping = toJson("event: ping\ndata: {'type':'ping'}\n\n");
    setHandlers(
        call -> call.sendAnswer("ok"),
        call -> call.streamRawEvents(ping.repeat(3)).sendAnswer("ok"));
    AgentRuntime agent = createAgent(Api.ANTHROPIC_MESSAGES);
    agent.run(session.submitPrompt("A"));
    int baselineCount = session.activities.size();
    session.activities.clear();
    agent.run(session.submitPrompt("B"));
    assertThat(session.activities).hasSize(baselineCount + 3);
  }
}
