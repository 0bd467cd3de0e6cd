package dev.laneway.fakes.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.ModelCall.RequestMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Anthropic Messages API. */
final class AnthropicFormat implements WireFormat {
  private boolean messageStarted;
  private boolean textBlockOpen;
  private int blockIndex;

  @Override
  public List<RequestMessage> parseMessages(Map<String, String> headers, JsonNode body) {
    ModelRequestValidator.require(
        headers.containsKey("anthropic-version"), "anthropic-version is required");
    ModelRequestValidator.require(body.path("max_tokens").asInt() > 0, "max_tokens is required");
    List<RequestMessage> messages = new ArrayList<>();
    String system = WireFormat.extractText(body.path("system"));
    if (!system.isEmpty()) {
      messages.add(new RequestMessage("system", system, List.of(), List.of()));
    }
    for (JsonNode message : body.path("messages")) {
      JsonNode content = message.path("content");
      WireFormat.filterParts(content, "text")
          .forEach(part ->
              ModelRequestValidator.require(
                  !part.path("text").asText().isBlank(), "a text block is empty"));
      List<RequestMessage> toolResults =
          WireFormat.filterParts(content, "tool_result")
              .map(result ->
                  new RequestMessage(
                      "tool",
                      WireFormat.extractText(result.path("content")),
                      List.of(),
                      List.of(result.path("tool_use_id").asText())))
              .toList();
      messages.addAll(toolResults);
      if (toolResults.isEmpty() || toolResults.size() < content.size()) {
        messages.add(
            new RequestMessage(
                message.path("role").asText(),
                WireFormat.extractText(content),
                WireFormat.filterParts(content, "image")
                    .map(part ->
                        part.at("/source/media_type").asText()
                            + ";base64,"
                            + part.at("/source/data").asText())
                    .toList(),
                WireFormat.filterParts(content, "tool_use")
                    .map(AnthropicFormat::validateToolCall)
                    .toList()));
      }
    }
    return messages;
  }

  private static String validateToolCall(JsonNode call) {
    ModelRequestValidator.validateName(call.path("name").asText());
    ModelRequestValidator.require(call.path("input").isObject(), "input must be an object");
    return call.path("id").asText();
  }

  @Override
  public String encodeText(String text) {
    String startEvents =
        textBlockOpen
            ? ""
            : startMessage()
                + encodeBlockEvent("start", "content_block", Map.of("type", "text", "text", ""));
    textBlockOpen = true;
    return startEvents
        + encodeBlockEvent("delta", "delta", Map.of("type", "text_delta", "text", text));
  }

  @Override
  public String encodeReasoning(String signature) {
    return startMessage()
        + endTextBlock()
        + encodeBlockEvent(
            "start", "content_block", Map.of("type", "thinking", "thinking", "", "signature", ""))
        + encodeBlockEvent(
            "delta", "delta", Map.of("type", "signature_delta", "signature", signature))
        + endBlock();
  }

  @Override
  public String encodeToolCall(ModelCall.ToolUse call) {
    return startMessage()
        + endTextBlock()
        + encodeBlockEvent(
            "start",
            "content_block",
            Map.of(
                "type",
                "tool_use",
                "id",
                call.id(),
                "name",
                call.name(),
                "input",
                Map.of(),
                "caller",
                Map.of("type", "direct")))
        + encodeBlockEvent(
            "delta", "delta", Map.of("type", "input_json_delta", "partial_json", call.arguments()))
        + endBlock();
  }

  @Override
  public String encodeEnd(StopReason stopReason) {
    String reason =
        switch (stopReason) {
          case FINISHED -> "end_turn";
          case TOOLS -> "tool_use";
          case TOKEN_LIMIT -> "max_tokens";
        };
    return startMessage()
        + endTextBlock()
        + encodeEvent(
            "message_delta",
            Map.of("delta", Map.of("stop_reason", reason), "usage", Map.of("output_tokens", 5)))
        + encodeEvent("message_stop", Map.of());
  }

  @Override
  public String encodeErrorEvent(String message) {
    return "event: error\ndata: " + WireFormat.encodeErrorBody(message) + "\n\n";
  }

  private String startMessage() {
    if (messageStarted) {
      return "";
    }
    messageStarted = true;
    return encodeEvent(
        "message_start",
        Map.of(
            "message",
            Map.of(
                "id",
                "fake",
                "type",
                "message",
                "role",
                "assistant",
                "model",
                "fake",
                "content",
                List.of(),
                "usage",
                Map.of("input_tokens", 10, "output_tokens", 1))));
  }

  private String endTextBlock() {
    String events = textBlockOpen ? endBlock() : "";
    textBlockOpen = false;
    return events;
  }

  private String endBlock() {
    return encodeEvent("content_block_stop", Map.of("index", blockIndex++));
  }

  private String encodeBlockEvent(String phase, String field, Map<String, ?> value) {
    return encodeEvent("content_block_" + phase, Map.of("index", blockIndex, field, value));
  }

  private static String encodeEvent(String type, Map<String, ?> fields) {
    return "event: "
        + type
        + "\ndata: "
        + ((ObjectNode) Json.tree(fields)).put("type", type)
        + "\n\n";
  }
}
