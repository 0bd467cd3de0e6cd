package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.ModelCall;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ProviderAdaptationTest extends EmbeddedAgentFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "OPENAI_COMPLETIONS|{'choices':[{'message':{'content':'ok'},'finish_reason':'stop'}]}",
        "OPENAI_COMPLETIONS|{'choices':[{'message':{'content':null,'refusal':'ok'}}]}",
        "OPENAI_RESPONSES|{'status':'completed','error':null,'output':[{'type':'message','content':[{'text':'ok'}]}]}",
        "ANTHROPIC_MESSAGES|{'type':'message','content':[{'type':'text','text':'ok'}],'stop_reason':'end_turn'}"
      })
  void run_nonStreamedResponse_answers(Api api, String response) throws Exception {
    setHandlers(call -> call.sendJson(200, toJson(response)));
    createAgent(api).run(session.submitPrompt("A"));
    assertThat(session.answer).isEqualTo("ok");
  }

  @Test
  void run_doneWithoutFinishReason_answersUnlessArgumentsAreTruncated() throws Exception {
    AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);
    setHandlers(
        call -> call.streamText("ok").streamRawEvents("data: [DONE]\n\n").truncateResponse(),
        call ->
            call.streamToolCall(new ModelCall.ToolUse("a", "echo", "{"))
                .streamRawEvents("data: [DONE]\n\n")
                .truncateResponse());
    agent.run(session.submitPrompt("A"));
    assertThat(session.answer).isEqualTo("ok");
    assertThatThrownBy(() -> agent.run(session.submitPrompt("B")))
        .hasMessageContaining("interrupted");
  }

  @Test
  void run_refusal_usesFallback() throws Exception {
    setHandlers(
        call -> call.sendJson(200, toJson("{'content':[],'stop_reason':'refusal'}")),
        call -> call.sendAnswer(call.getModel()));
    createFactory(Map.of("a", createProviderConfig(server, Api.ANTHROPIC_MESSAGES, null)))
        .createRuntime(createSettings("a/first", "a/second"))
        .run(session.submitPrompt("A"));
    assertThat(session.answer).isEqualTo("second");
  }

  @Test
  void run_reasoningOnlyInTotalTokens_countsAsOutput() throws Exception {
    setHandlers(call ->
        call.sendJson(
            200,
            toJson(
                "{'choices':[{'message':{'content':'ok'}}],'usage':{'prompt_tokens':100,'completion_tokens':10,'total_tokens':5110,'prompt_tokens_details':{'cached_tokens':60}}}")));
    createAgent(Api.OPENAI_COMPLETIONS).run(session.submitPrompt("A"));
    assertThat(session.usage).isEqualTo(new TokenUsage(100, 5010, 60, 0, 5000));
  }

  @Test
  void run_params_areMergedAndSelectedEffortWins() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    session.effort = ReasoningEffort.OFF;
    createBuiltInAgent(
            "openai",
            createModelConfig(
                "gpt",
                Map.of("top_p", 1, "reasoning", Map.of("effort", "high", "summary", "auto"))))
        .run(session.submitPrompt("A"));
    assertThat(server.getLastRequestLine()).startsWith("POST /v1/responses");
    assertThat(calls.getFirst().getBody().path("reasoning"))
        .isEqualTo(Json.parse(toJson("{'effort':'none','summary':'auto'}")));
    assertThat(calls.getFirst().getBody().path("top_p").asInt()).isEqualTo(1);
  }

  @Test
  void run_customOpenAiUrlWithoutResponses_usesChatCompletions() throws Exception {
    setHandlers(call -> call.sendError(404, "no route"), call -> call.sendAnswer("ok"));
    createBuiltInAgent("openai", createModelConfig("gpt", Map.of())).run(session.submitPrompt("A"));
    assertThat(server.getLastRequestLine()).startsWith("POST /v1/chat/completions");
  }

  @Test
  void run_azureUrlWithQuery_appendsPathBeforeQuery() throws Exception {
    setHandlers(call -> call.sendAnswer("ok"));
    var provider =
        new ProviderConfig(
            URI.create(server.getBaseUrl() + "/?api-version=1"),
            null,
            null,
            Map.of(),
            null,
            List.of(new ModelConfig("gpt", null, List.of(), null, 77)));
    createFactory(Map.of("cloud", provider))
        .createRuntime(createSettings("cloud/gpt"))
        .run(session.submitPrompt("A"));
    assertThat(server.getLastRequestLine()).startsWith("POST /v1/chat/completions?api-version=1 ");
    assertThat(calls.getFirst().getBody().path("max_completion_tokens").asInt()).isEqualTo(77);
  }

  @Test
  void run_mistralSteerAfterTool_insertsAssistantMessageAndShortensIds() throws Exception {
    session.tools.add(
        createTool(
            "echo",
            "{}",
            arguments -> {
              session.submitSteer("B");
              return arguments;
            }));
    setHandlers(call -> call.callTool("echo", "{}"), call -> call.sendAnswer("ok"));
    createBuiltInAgent("mistral", createModelConfig("large", Map.of()))
        .run(session.submitPrompt("A"));
    assertThat(calls.getLast().getMessages())
        .extracting(ModelCall.RequestMessage::role)
        .containsExactly("user", "assistant", "tool", "assistant", "user");
    assertThat(calls.getLast().getMessages().get(1).callIds().getFirst()).matches("[a-z0-9]{9}");
  }

  @Test
  void run_rootCombinators_mergesParameters() throws Exception {
    session.tools.add(
        createTool(
            "union",
            toJson(
                "{'$ref':'#/$defs/root','additionalProperties':false,'$defs':{'root':{'oneOf':[{'$ref':'#/$defs/root','properties':{'a':{},'b':{}},'required':['a','b']},{'properties':{'a':{}},'required':['a']}]}}}"),
            _ -> ""));
    setHandlers(call -> call.sendAnswer("ok"));
    createAgent(Api.ANTHROPIC_MESSAGES).run(session.submitPrompt("A"));
    ObjectNode schema = calls.getFirst().getBody().at("/tools/0/input_schema").deepCopy();
    schema.remove("$defs");
    assertThat(schema)
        .isEqualTo(
            Json.parse(
                toJson(
                    "{'type':'object','additionalProperties':false,'properties':{'a':{},'b':{}},'required':['a']}")));
  }

  @Test
  void run_invalidTools_omitsOnlyThoseTools() throws Exception {
    session.tools.addAll(
        List.of(
            createTool("badName", toJson("{'properties':{'filter[name]':{}}}"), _ -> ""),
            createTool("rejected", "{}", _ -> ""),
            createTool("valid", "{}", _ -> "")));
    setHandlers(
        call -> call.sendError(400, "tools.0.custom.input_schema: JSON schema is invalid"),
        call -> call.sendAnswer("ok"));
    createAgent(Api.ANTHROPIC_MESSAGES).run(session.submitPrompt("A"));
    assertThat(calls)
        .extracting(ModelCall::getToolNames)
        .containsExactly(List.of("rejected", "valid"), List.of("valid"));
  }

  @Test
  void run_tooManyTools_sendsFirst128() throws Exception {
    IntStream.range(0, 130)
        .forEach(index -> session.tools.add(createTool("tool" + index, "{}", _ -> "")));
    setHandlers(call -> call.sendAnswer("ok"));
    createAgent(Api.OPENAI_RESPONSES).run(session.submitPrompt("A"));
    assertThat(calls.getFirst().getToolNames()).hasSize(128);
  }

  @ParameterizedTest
  @CsvSource({
    "fake.1, WARNING",
    "fake-mini, WARNING",
    "fake:8b, WARNING",
    "fake-20260101, OK",
    "fake:latest, OK",
    "models/fake, OK"
  })
  void diagnose_listedId_matchesExactly(String listedId, Finding.Level expected) {
    server.serveMetadata("GET /v1/models", () -> toJson("{'data':[{'id':'" + listedId + "'}]}"));
    assertThat(createAgent(Api.OPENAI_COMPLETIONS).diagnose())
        .extracting(Finding::level)
        .containsExactly(expected);
  }

  @Test
  void diagnoseToolCalls_rejectedToolResult_reportsError() {
    AgentRuntime agent = createAgent(Api.OPENAI_RESPONSES);
    setHandlers(
        call -> call.callTool("get_status", "{}"),
        call -> call.sendAnswer("healthy"),
        call -> call.callTool("get_status", "{}"),
        call -> call.sendError(400, "no"));
    assertThat(agent.diagnoseToolCalls())
        .extracting(Finding::level)
        .containsExactly(Finding.Level.OK);
    assertThat(agent.diagnoseToolCalls())
        .extracting(Finding::level)
        .containsExactly(Finding.Level.ERROR);
  }
}
