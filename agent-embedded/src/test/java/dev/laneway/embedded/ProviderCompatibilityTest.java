package dev.laneway.embedded;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.plugin.agent.AgentException;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.ProviderUnavailableException;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests deviations from OpenAI's format that users of other servers have reported. */
final class ProviderCompatibilityTest extends EmbeddedAgentFixture {
  private final AgentRuntime agent = createAgent(Api.OPENAI_COMPLETIONS);

  private static String encodeEvent(String json) {
    return "data: " + json.replace('\'', '"') + "\n\n";
  }

  private static String encodeDelta(String json) {
    return encodeEvent("{'choices':[{'index':0,'delta':" + json + "}]}");
  }

  private static String encodeErrorEvent(int code, String message) {
    return encodeEvent(
        "{'choices':[{'delta':{},'finish_reason':'error'}],'error':{'code':%d,'message':'%s'},'usage':{'prompt_tokens':70,'completion_tokens':9}}"
            .formatted(code, message));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // index,id,name,arguments
        "0,a,echo,{}|0,b,echo,{ }",
        "null,a,echo,{}|null,b,echo,{|null,,, }",
        "0,,echo,{}|0,,echo,{ }",
        "0,a,echo,{|0,a,echo,}|1,b,echo,{ |1,b,echo,}",
        "0,a,echo,|1,b,echo,{|0,,,{}|1,,, }|2,,,",
        "1,a,ec,|1,,ho,{|1,x,,}|2,b,echo,{ }"
      })
  void decode_inconsistentToolCallIndexes_yieldsTwoCalls(String fragments) throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    String events =
        Stream.of(fragments.split("\\|", -1))
            .map(fragment -> fragment.split(",", -1))
            .map(fields ->
                encodeDelta(
                    "{'tool_calls':[{'index':%s,'id':'%s','function':{'name':'%s','arguments':'%s'}}]}"
                        .formatted(fields[0], fields[1], fields[2], fields[3])))
            .collect(joining());
    setHandlers(
        call -> call.streamRawEvents(events).finishResponse(), call -> call.sendAnswer("ok"));

    agent.run(session.submitPrompt("A"));

    assertThat(formatMessages(calls.getLast()))
        .containsExactly("user: A", "assistant: ", "tool: {}", "tool: { }");
  }

  @Test
  void decode_objectArgumentsAndArrayContent() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    setHandlers(
        call ->
            call.streamRawEvents(
                    encodeDelta(
                        "{'tool_calls':[{'function':{'name':'echo','arguments':{'a':1}}}]}"))
                .finishResponse(),
        call ->
            call.streamRawEvents(
                    encodeDelta(
                        "{'content':[{'type':'thinking','thinking':[{'text':'hm'}]},{'text':'ok'}]}"))
                .finishResponse());

    agent.run(session.submitPrompt("A"));

    assertThat(calls.getLast().getLastText()).isEqualTo("{\"a\":1}");
    assertThat(session.answer).isEqualTo("ok");
  }

  @Test
  void decode_reasoningFields_reportProgressOnly() throws Exception {
    setHandlers(call ->
        call.streamRawEvents(
                encodeDelta("{'reasoning':'a'}") + encodeDelta("{'reasoning_content':'b'}"))
            .sendAnswer("ok"));

    agent.run(session.submitPrompt("A"));

    assertThat(session.answer).isEqualTo("ok");
    assertThat(session.activities)
        .as("one for the call and one per reasoning delta")
        .hasSizeGreaterThanOrEqualTo(3);
  }

  @Test
  void encode_reasoningContentRequired_addsField() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    FakeModel.CallHandler reasoningHandler =
        call -> {
          if (call.getBody().at("/messages/2").has("reasoning_content")) {
            call.sendAnswer("ok");
          } else {
            call.sendError(400, "The `reasoning_content` in the thinking mode must be passed back");
          }
        };
    setHandlers(call -> call.callTool("echo", "{}"), reasoningHandler);

    agent.run(session.submitPrompt("A"));
    agent.run(session.submitPrompt("B"));

    assertThat(session.answer).isEqualTo("ok");
    assertThat(calls).as("calls, including one rejection").hasSize(4);
  }

  @Test
  void decode_errorEvent_classifiesByCodeAndRecordsUsage() {
    setHandlers(call -> call.streamRawEvents(encodeErrorEvent(402, "top up")).finishResponse());

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .hasMessageContaining("out of credit")
        .isInstanceOfSatisfying(
            AgentException.class, e -> assertThat(e.getDetail()).contains("top up"));
    assertThat(calls).hasSize(1);
    assertThat(session.usage).isEqualTo(new TokenUsage(70, 9));
  }

  @Test
  void run_retry_sumsUsageOfBothAttempts() throws Exception {
    setHandlers(
        call -> call.streamRawEvents(encodeErrorEvent(502, "upstream")).truncateResponse(),
        call -> call.sendAnswer("ok"));
    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .isInstanceOf(ProviderUnavailableException.class);

    agent.run(session.submitPrompt("A"));

    assertThat(session.usage).isEqualTo(new TokenUsage(80, 14));
  }

  @Test
  void run_emptyAnswer_recordsUsage() {
    setHandlers(call -> call.sendAnswer(""));

    assertThatThrownBy(() -> agent.run(session.submitPrompt("A")))
        .hasMessageContaining("empty answer");
    assertThat(session.usage).isEqualTo(new TokenUsage(10, 5));
  }

  @Test
  void decode_commentsCrlfAndNullFields_areIgnored() throws Exception {
    String events =
        ": PROCESSING\n\n"
            + encodeEvent("{'choices':[],'usage':null,'error':null}")
            + encodeEvent(
                "{'choices':[{'delta':{'content':null,'tool_calls':null},'finish_reason':''}]}")
            + encodeEvent("{'choices':[{'delta':{'content':' a '},'finish_reason':null}]}")
            + encodeEvent("{'choices':[{'delta':{'content':'b'},'finish_reason':'eos'}]}");
    setHandlers(call -> call.streamRawEvents(events.replace("\n", "\r\n")).truncateResponse());

    agent.run(session.submitPrompt("A"));

    assertThat(session.answer).isEqualTo(" a b");
  }

  @Test
  void decode_anthropicThinkingAndToolFragments() throws Exception {
    session.tools.add(createTool("echo", "{}", arguments -> arguments));
    String events =
        """
        {'type':'ping'}
        {'type':'content_block_start','index':0,'content_block':{'type':'thinking','thinking':''}}
        {'type':'content_block_delta','index':0,'delta':{'type':'thinking_delta','thinking':'hm'}}
        {'type':'content_block_start','index':1,'content_block':{'type':'tool_use','id':'a','name':'echo','input':{}}}
        {'type':'content_block_delta','index':1,'delta':{'type':'input_json_delta','partial_json':'{ '}}
        {'type':'content_block_delta','index':1,'delta':{'type':'input_json_delta','partial_json':'}'}}
        {'type':'content_block_start','index':2,'content_block':{'type':'tool_use','id':'b','name':'echo','input':{}}}
        """
            .lines()
            .map(ProviderCompatibilityTest::encodeEvent)
            .collect(joining());
    setHandlers(call -> call.streamRawEvents(events).callTools(), call -> call.sendAnswer("ok"));

    createAgent(Api.ANTHROPIC_MESSAGES).run(session.submitPrompt("A"));

    assertThat(formatMessages(calls.getLast()))
        .containsExactly("user: A", "assistant: ", "tool: { }", "tool: {}");
  }

  @Test
  void decode_anthropicCachedTokens_countAsInput() throws Exception {
    setHandlers(call ->
        call.streamText("ok")
            .streamRawEvents(
                "event: message_delta\n"
                    + encodeEvent(
                        "{'type':'message_delta','delta':{},'usage':{'input_tokens':3,'cache_read_input_tokens':900}}"))
            .finishResponse());

    createAgent(Api.ANTHROPIC_MESSAGES).run(session.submitPrompt("A"));

    assertThat(session.usage).isEqualTo(new TokenUsage(903, 5, 900, 0, 0));
  }
}
