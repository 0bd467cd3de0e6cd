package dev.laneway.fakes.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.ModelCall.RequestMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The OpenAI Chat Completions API. */
final class OpenAiFormat implements WireFormat {
  private int toolCallCount;

  @Override
  public List<RequestMessage> parseMessages(Map<String, String> headers, JsonNode body) {
    return body.path("messages").valueStream().map(OpenAiFormat::parseMessage).toList();
  }

  private static RequestMessage parseMessage(JsonNode message) {
    List<String> callIds = new ArrayList<>();
    for (JsonNode call : message.path("tool_calls")) {
      ModelRequestValidator.validateName(call.at("/function/name").asText());
      ModelRequestValidator.require(
          Json.parse(call.at("/function/arguments").asText()).isObject(),
          "arguments must be a JSON object");
      callIds.add(call.path("id").asText());
    }
    String role = message.path("role").asText();
    JsonNode content = message.path("content");
    return new RequestMessage(
        role,
        WireFormat.extractText(content),
        WireFormat.filterParts(content, "image_url")
            .map(part -> part.at("/image_url/url").asText().replaceFirst("^data:", ""))
            .toList(),
        role.equals("tool") ? List.of(message.path("tool_call_id").asText()) : callIds);
  }

  @Override
  public String encodeText(String text) {
    return encodeDelta(Map.of("content", text));
  }

  @Override
  public String encodeToolCall(ModelCall.ToolUse call) {
    int index = toolCallCount++;
    return encodeDelta(
            Map.of(
                "tool_calls",
                List.of(
                    Map.of(
                        "index",
                        index,
                        "id",
                        call.id(),
                        "type",
                        "function",
                        "function",
                        Map.of("name", call.name(), "arguments", "")))))
        + encodeDelta(
            Map.of(
                "tool_calls",
                List.of(
                    Map.of("index", index, "function", Map.of("arguments", call.arguments())))));
  }

  @Override
  public String encodeEnd(StopReason stopReason) {
    String reason =
        switch (stopReason) {
          case FINISHED -> "stop";
          case TOOLS -> "tool_calls";
          case TOKEN_LIMIT -> "length";
        };
    return encodeChunk(
            "choices", List.of(Map.of("index", 0, "delta", Map.of(), "finish_reason", reason)))
        + encodeChunk(
            "usage", Map.of("prompt_tokens", 10, "completion_tokens", 5, "total_tokens", 15))
        + "data: [DONE]\n\n";
  }

  @Override
  public String encodeErrorEvent(String message) {
    return "data: " + WireFormat.encodeErrorBody(message) + "\n\n";
  }

  private static String encodeDelta(Map<String, ?> delta) {
    return encodeChunk("choices", List.of(Map.of("index", 0, "delta", delta)));
  }

  private static String encodeChunk(String field, Object value) {
    var chunk =
        Json.createObject()
            .put("id", "fake")
            .put("object", "chat.completion.chunk")
            .put("created", 1)
            .put("model", "fake");
    chunk.putArray("choices");
    chunk.set(field, Json.tree(value));
    return "data: " + chunk + "\n\n";
  }

  /** Uses the format of OpenRouter. */
  @Override
  public String encodeReasoning(String signature) {
    return encodeDelta(
        Map.of(
            "reasoning_details",
            List.of(Map.of("type", "reasoning.encrypted", "index", 0, "data", signature))));
  }
}
