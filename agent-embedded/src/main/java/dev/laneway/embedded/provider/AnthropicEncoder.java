package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.plugin.text.EnumNames;
import java.util.Base64;
import java.util.Iterator;

/** Encodes a request of the Anthropic Messages API. */
final class AnthropicEncoder {
  static final String TOOL_USE = "tool_use";

  private static final int LOW_OUTPUT_LIMIT = 8192;

  private AnthropicEncoder() {}

  static ObjectNode encodeRequest(ApiRequest request) {
    ObjectNode body = request.createBody();
    if (!request.system().isBlank()) {
      // This breakpoint lets new and compacted conversations reuse the tools and the system prompt.
      request.addCacheControl(
          body.putArray("system").addObject().put("type", "text").put("text", request.system()));
    }
    ArrayNode messages = body.putArray("messages");
    for (ModelMessage message : request.messages()) {
      ArrayNode blocks =
          getOrAddMessage(
                  messages, message instanceof ModelMessage.Assistant ? "assistant" : "user")
              .withArrayProperty("content");
      switch (message) {
        case ModelMessage.User user -> appendTextAndImages(user, blocks);
        case ModelMessage.Assistant assistant -> appendAssistantBlocks(assistant, blocks);
        case ModelMessage.ToolResult result -> appendToolResult(result, blocks);
      }
    }
    body.put(
        "max_tokens",
        request.requires(Workaround.LOW_OUTPUT_LIMIT)
            ? Math.min(LOW_OUTPUT_LIMIT, request.maxOutputTokens())
            : request.maxOutputTokens());
    ReasoningEffort effort = request.effort();
    if (effort == ReasoningEffort.OFF) {
      body.putObject("thinking").put("type", "disabled");
    } else if (effort != null) {
      body.putObject("thinking").put("type", "adaptive");
      body.putObject("output_config")
          .put(
              "effort",
              EnumNames.format(effort == ReasoningEffort.MINIMAL ? ReasoningEffort.LOW : effort));
    }
    request
        .tools()
        .forEach(tool -> tool.writeTo(body.withArrayProperty("tools").addObject(), "input_schema"));
    return body;
  }

  /**
   * Reuses the last message if it has {@code role}: a turn's tool results share one user message.
   */
  private static ObjectNode getOrAddMessage(ArrayNode messages, String role) {
    return messages.path(messages.size() - 1) instanceof ObjectNode lastMessage
            && lastMessage.path("role").asText().equals(role)
        ? lastMessage
        : messages.addObject().put("role", role);
  }

  /** Skips blank text, which the API rejects. */
  private static void appendTextAndImages(ModelMessage message, ArrayNode blocks) {
    if (!message.text().isBlank()) {
      blocks.addObject().put("type", "text").put("text", message.text());
    }
    for (FileData image : message.images()) {
      blocks
          .addObject()
          .put("type", image.isPdf() ? "document" : "image")
          .putObject("source")
          .put("type", "base64")
          .put("media_type", image.mediaType())
          .put("data", Base64.getEncoder().encodeToString(image.bytes()));
    }
  }

  private static void appendAssistantBlocks(ModelMessage.Assistant assistant, ArrayNode blocks) {
    Iterator<ToolCall> calls = assistant.calls().iterator();
    if (assistant.providerData().isEmpty()) {
      appendTextAndImages(assistant, blocks);
    } else {
      for (JsonNode block : ModelJson.parseValue(assistant.providerData())) {
        if (!block.path("type").asText().equals(TOOL_USE)) {
          blocks.add(block);
        } else if (calls.hasNext()) {
          appendToolUse(calls.next(), blocks);
        }
      }
    }
    calls.forEachRemaining(call -> appendToolUse(call, blocks));
  }

  private static void appendToolUse(ToolCall call, ArrayNode blocks) {
    blocks
        .addObject()
        .put("type", TOOL_USE)
        .put("id", call.id())
        .put("name", call.name())
        .set("input", ModelJson.parseObject(call.arguments()).orElseGet(blocks::objectNode));
  }

  private static void appendToolResult(ModelMessage.ToolResult result, ArrayNode blocks) {
    ObjectNode block =
        blocks.addObject().put("type", "tool_result").put("tool_use_id", result.callId());
    if (result.images().isEmpty()) {
      block.put("content", result.text());
    } else {
      appendTextAndImages(result, block.putArray("content"));
    }
    if (result.error()) {
      block.put("is_error", true);
    }
  }
}
