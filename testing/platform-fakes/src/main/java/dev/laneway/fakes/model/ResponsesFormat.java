package dev.laneway.fakes.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.model.ModelCall.RequestMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Stream;

/** The OpenAI Responses API. */
final class ResponsesFormat implements WireFormat {
  private final String responseId = UUID.randomUUID().toString();
  private final StringBuilder messageText = new StringBuilder();
  private final List<Object> outputItems = new ArrayList<>();
  private int sequenceNumber;

  @Override
  public List<RequestMessage> parseMessages(Map<String, String> headers, JsonNode body) {
    List<RequestMessage> messages = new ArrayList<>();
    var system = new StringJoiner("\n").add(body.path("instructions").asText("none"));
    for (JsonNode item : body.path("input")) {
      String role = item.path("role").asText();
      List<String> callId = List.of(item.path("call_id").asText());
      switch (item.path("type").asText("message")) {
        case "function_call" -> appendAssistantItem(messages, "", callId);
        case "function_call_output" ->
            messages.add(
                new RequestMessage("tool", extractText(item.path("output")), List.of(), callId));
        case "message" -> {
          JsonNode content = item.path("content");
          if (role.equals("developer") || role.equals("system")) {
            system.add(extractText(content));
          } else if (role.equals("assistant")) {
            appendAssistantItem(messages, extractText(content), List.of());
          } else {
            messages.add(
                new RequestMessage(role, extractText(content), extractImages(content), List.of()));
          }
        }
        default -> {}
      }
    }
    messages.addFirst(new RequestMessage("system", system.toString(), List.of(), List.of()));
    return messages;
  }

  /** Merges consecutive assistant items, which are one message in the other formats. */
  private static void appendAssistantItem(
      List<RequestMessage> messages, String text, List<String> callIds) {
    boolean continuesMessage = !messages.isEmpty() && messages.getLast().role().equals("assistant");
    RequestMessage previous =
        continuesMessage
            ? messages.removeLast()
            : new RequestMessage("assistant", "", List.of(), List.of());
    messages.add(
        new RequestMessage(
            "assistant",
            previous.text() + text,
            List.of(),
            Stream.concat(previous.callIds().stream(), callIds.stream()).toList()));
  }

  private static String extractText(JsonNode content) {
    return content.isTextual()
        ? content.asText()
        : String.join("\n", content.findValuesAsText("text"));
  }

  private static List<String> extractImages(JsonNode content) {
    return content.findValuesAsText("image_url").stream()
        .map(url -> url.replaceFirst("^data:", ""))
        .toList();
  }

  @Override
  public String encodeText(String text) {
    String startEvents =
        messageText.isEmpty()
            ? encodeEvent(
                "output_item.added",
                Map.of(
                    "output_index", outputItems.size(), "item", createMessageItem("in_progress")))
            : "";
    messageText.append(text);
    return startEvents
        + encodeEvent(
            "output_text.delta",
            Map.of(
                "item_id",
                getMessageId(),
                "output_index",
                outputItems.size(),
                "content_index",
                0,
                "delta",
                text,
                "logprobs",
                List.of()));
  }

  @Override
  public String encodeReasoning(String signature) {
    return closeMessage()
        + finishItem(
            Map.of(
                "type",
                "reasoning",
                "id",
                "rs_" + responseId,
                "summary",
                List.of(),
                "encrypted_content",
                signature));
  }

  @Override
  public String encodeToolCall(ModelCall.ToolUse call) {
    return closeMessage()
        + finishItem(
            Map.of(
                "type",
                "function_call",
                "call_id",
                call.id(),
                "name",
                call.name(),
                "arguments",
                call.arguments()));
  }

  @Override
  public String encodeEnd(StopReason stopReason) {
    String messageEvents = closeMessage();
    boolean isTruncated = stopReason == StopReason.TOKEN_LIMIT;
    String status = isTruncated ? "incomplete" : "completed";
    ObjectNode response = createResponse(status);
    response.set(
        "usage",
        Json.tree(
            Map.of(
                "input_tokens",
                10,
                "output_tokens",
                5,
                "total_tokens",
                15,
                "input_tokens_details",
                Map.of("cached_tokens", 0, "cache_write_tokens", 0),
                "output_tokens_details",
                Map.of("reasoning_tokens", 0))));
    if (isTruncated) {
      response.putObject("incomplete_details").put("reason", "max_output_tokens");
    }
    return messageEvents + encodeEvent(status, Map.of("response", response));
  }

  @Override
  public String encodeErrorEvent(String message) {
    ObjectNode response = createResponse("failed");
    response.putObject("error").put("code", "server_error").put("message", message);
    return encodeEvent("failed", Map.of("response", response));
  }

  private ObjectNode createResponse(String status) {
    return (ObjectNode)
        Json.tree(
            Map.of(
                "id",
                responseId,
                "object",
                "response",
                "created_at",
                1,
                "status",
                status,
                "model",
                "fake",
                "output",
                outputItems,
                "parallel_tool_calls",
                true,
                "tool_choice",
                "auto",
                "tools",
                List.of()));
  }

  private String closeMessage() {
    String doneEvent = messageText.isEmpty() ? "" : finishItem(createMessageItem("completed"));
    messageText.setLength(0);
    return doneEvent;
  }

  private String finishItem(Map<String, ?> item) {
    outputItems.add(item);
    return encodeEvent(
        "output_item.done", Map.of("output_index", outputItems.size() - 1, "item", item));
  }

  private String getMessageId() {
    return "msg_" + responseId + "_" + outputItems.size();
  }

  private Map<String, ?> createMessageItem(String status) {
    var content =
        List.of(
            Map.of(
                "type", "output_text", "text", messageText.toString(), "annotations", List.of()));
    return Map.of(
        "type",
        "message",
        "role",
        "assistant",
        "id",
        getMessageId(),
        "status",
        status,
        "content",
        content);
  }

  private String encodeEvent(String type, Map<String, ?> fields) {
    return "event: response."
        + type
        + "\ndata: "
        + ((ObjectNode) Json.tree(fields))
            .put("type", "response." + type)
            .put("sequence_number", sequenceNumber++)
        + "\n\n";
  }
}
