package dev.laneway.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.config.ModelConfig;
import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.ModelCall.ToolUse;
import dev.laneway.plugin.FileData;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins the complete request body of each wire format. */
final class RequestEncodingTest extends EmbeddedAgentFixture {
  private static final String TOOL_SCHEMA =
      """
      {"required":["p"],"properties":{"p":{"$ref":"#/definitions/point"},"any":true},
       "definitions":{"point":{"type":"array"}},"oneOf":[]}
      """;
  private static final String NORMALIZED_SCHEMA =
      """
      {"type":"object","required":["p"],"properties":{"p":{"$ref":"#/$defs/point"},"any":{}},
       "$defs":{"point":{"type":"array","items":{}}}}
      """;

  /** Returns the request that follows an image, a successful tool call and a failed one. */
  private JsonNode captureRequest(Api api) throws Exception {
    session.tools.add(createTool("plot", TOOL_SCHEMA, _ -> "done"));
    setHandlers(
        call ->
            call.streamText("Plotting")
                .callTools(new ToolUse("a", "plot", "{\"p\":[1]}"), new ToolUse("b", "x", "{}")),
        call -> call.sendAnswer("ok"));
    createAgent(api, new ModelConfig("fake", null, List.of(), null, 77))
        .run(session.submitPrompt("A", new FileData("a.png", "image/png", new byte[] {1, 2, 3})));
    return calls.getLast().getBody();
  }

  @Test
  void encodeRequest_openAiChat() throws Exception {
    String expected =
        """
        {"model":"fake","stream":true,"stream_options":{"include_usage":true},"max_tokens":77,
         "messages":[
          {"role":"system","content":"Be brief.\\n\\n%s"},
          {"role":"user","content":[
           {"type":"text","text":"A\\n[Attached: a.png]"},
           {"type":"image_url","image_url":{"url":"data:image/png;base64,AQID","detail":"auto"}}]},
          {"role":"assistant","content":"Plotting","tool_calls":[
           {"id":"a","type":"function","function":{"name":"plot","arguments":"{\\"p\\":[1]}"}},
           {"id":"b","type":"function","function":{"name":"x","arguments":"{}"}}]},
          {"role":"tool","tool_call_id":"a","content":"done"},
          {"role":"tool","tool_call_id":"b","content":"Error: There is no tool named \\"x\\"."}],
         "tools":[
          {"type":"function","function":{"name":"plot","description":"A tool.","parameters":%s}}]}
        """
            .formatted(SystemPrompt.INPUT_RULES, NORMALIZED_SCHEMA);

    assertThat(captureRequest(Api.OPENAI_COMPLETIONS)).isEqualTo(Json.parse(expected));
  }

  @Test
  void encodeRequest_anthropicMessages() throws Exception {
    String expected =
        """
        {"model":"fake","stream":true,"max_tokens":77,
         "cache_control":{"type":"ephemeral"},
         "system":[{"type":"text","text":"Be brief.\\n\\n%s","cache_control":{"type":"ephemeral"}}],
         "messages":[
          {"role":"user","content":[
           {"type":"text","text":"A\\n[Attached: a.png]"},
           {"type":"image","source":{"type":"base64","media_type":"image/png","data":"AQID"}}]},
          {"role":"assistant","content":[
           {"type":"text","text":"Plotting"},
           {"type":"tool_use","id":"a","name":"plot","input":{"p":[1]}},
           {"type":"tool_use","id":"b","name":"x","input":{}}]},
          {"role":"user","content":[
           {"type":"tool_result","tool_use_id":"a","content":"done"},
           {"type":"tool_result","tool_use_id":"b","is_error":true,
            "content":"Error: There is no tool named \\"x\\"."}]}],
         "tools":[{"name":"plot","description":"A tool.","input_schema":%s}]}
        """
            .formatted(SystemPrompt.INPUT_RULES, NORMALIZED_SCHEMA);

    assertThat(captureRequest(Api.ANTHROPIC_MESSAGES)).isEqualTo(Json.parse(expected));
  }
}
