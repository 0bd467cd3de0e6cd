package dev.laneway.fakes.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Parses one request and encodes the events of its response. */
interface WireFormat {
  enum StopReason {
    FINISHED,
    TOOLS,
    TOKEN_LIMIT
  }

  /**
   * Returns the request's messages.
   *
   * @throws IllegalArgumentException if the request is invalid
   */
  List<ModelCall.RequestMessage> parseMessages(Map<String, String> headers, JsonNode body);

  String encodeText(String text);

  /** Encodes a reasoning block with an opaque {@code signature}. */
  String encodeReasoning(String signature);

  String encodeToolCall(ModelCall.ToolUse call);

  String encodeEnd(StopReason stopReason);

  String encodeErrorEvent(String message);

  static String encodeErrorBody(String message) {
    return encodeErrorBody("api_error", message);
  }

  static String encodeErrorBody(String type, String message) {
    return Json.tree(Map.of("type", "error", "error", Map.of("type", type, "message", message)))
        .toString();
  }

  /** Returns the text of {@code content}, which is a string or an array of parts. */
  static String extractText(JsonNode content) {
    return content.isTextual()
        ? content.asText()
        : filterParts(content, "text")
            .map(part -> part.path("text").asText())
            .collect(joining("\n"));
  }

  static Stream<JsonNode> filterParts(JsonNode content, String type) {
    return content.valueStream().filter(part -> part.path("type").asText().equals(type));
  }
}
