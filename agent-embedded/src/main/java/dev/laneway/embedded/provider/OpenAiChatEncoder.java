package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.embedded.model.ModelTexts;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.session.ToolCall;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Encodes a request of the Chat Completions API. */
final class OpenAiChatEncoder {
  /** The signature that Gemini accepts in a tool call without its own. */
  private static final String SIGNATURE_PLACEHOLDER = "skip_thought_signature_validator";

  private final ApiRequest request;
  private final ObjectNode body;
  private final ArrayNode messages;

  /** A tool message cannot contain images, so they follow the results in a user message. */
  private final List<FileData> pendingToolImages = new ArrayList<>();

  private OpenAiChatEncoder(ApiRequest request) {
    this.request = request;
    this.body = request.createBody();
    this.messages = body.putArray("messages");
  }

  static ObjectNode encodeRequest(ApiRequest request) {
    var encoder = new OpenAiChatEncoder(request);
    encoder.appendMessages();
    encoder.addOptions();
    return encoder.body;
  }

  private void appendMessages() {
    if (!request.system().isBlank()) {
      messages.addObject().put("role", "system").put("content", request.system());
    }
    for (ModelMessage message : request.messages()) {
      switch (message) {
        case ModelMessage.User user -> appendUserMessage(user.text(), user.images());
        case ModelMessage.Assistant assistant -> {
          flushToolImages();
          appendAssistantMessage(assistant);
        }
        case ModelMessage.ToolResult result -> {
          messages
              .addObject()
              .put("role", "tool")
              .put("tool_call_id", formatCallId(result.callId()))
              .put("content", result.text());
          pendingToolImages.addAll(result.images());
        }
      }
    }
    flushToolImages();
  }

  private void addOptions() {
    if (!request.requires(Workaround.OMIT_STREAM_OPTIONS)) {
      body.putObject("stream_options").put("include_usage", true);
    }
    Integer maxTokens = request.endpoint().model().maxTokens();
    if (maxTokens != null) {
      body.put(
          request.requires(Workaround.MAX_COMPLETION_TOKENS)
              ? "max_completion_tokens"
              : "max_tokens",
          maxTokens);
    }
    ReasoningEffort effort = request.effort();
    if (effort != null && request.endpoint().provider().isOpenRouter()) {
      body.putObject("reasoning").put("effort", OpenAiFields.formatEffort(effort));
    } else if (effort != null) {
      body.put("reasoning_effort", OpenAiFields.formatEffort(effort));
    }
    request
        .tools()
        .forEach(tool ->
            tool.writeTo(
                body.withArrayProperty("tools")
                    .addObject()
                    .put("type", "function")
                    .putObject("function"),
                "parameters"));
  }

  private void flushToolImages() {
    if (!pendingToolImages.isEmpty()) {
      appendUserMessage("[The images of the preceding tool results]", List.of());
    }
  }

  private void appendUserMessage(String text, List<FileData> userImages) {
    if (request.requires(Workaround.ASSISTANT_AFTER_TOOL_RESULT)
        && messages.path(messages.size() - 1).has("tool_call_id")) {
      messages.addObject().put("role", "assistant").put("content", "[Tool results received]");
    }
    List<FileData> images = Stream.concat(pendingToolImages.stream(), userImages.stream()).toList();
    pendingToolImages.clear();
    ObjectNode message = messages.addObject().put("role", "user");
    if (images.isEmpty()) {
      message.put("content", text);
      return;
    }
    ArrayNode parts = message.putArray("content");
    parts.addObject().put("type", "text").put("text", text);
    for (FileData image : images) {
      if (image.isPdf()) {
        OpenAiFields.putFile(parts.addObject().put("type", "file").putObject("file"), image);
        continue;
      }
      parts
          .addObject()
          .put("type", "image_url")
          .putObject("image_url")
          .put("url", OpenAiFields.formatDataUrl(image))
          .put("detail", "auto");
    }
  }

  private void appendAssistantMessage(ModelMessage.Assistant assistant) {
    ObjectNode message = messages.addObject().put("role", "assistant");
    if (!assistant.text().isBlank()) {
      message.put("content", assistant.text());
    }
    if (request.requires(Workaround.REASONING_PLACEHOLDER)) {
      message.put("reasoning_content", " ");
    }
    JsonNode data =
        assistant.providerData().isEmpty()
            ? MissingNode.getInstance()
            : ModelJson.parseValue(assistant.providerData());
    data.path("message").forEachEntry(message::set);
    for (int i = 0; i < assistant.calls().size(); i++) {
      ToolCall call = assistant.calls().get(i);
      ObjectNode encodedCall =
          message
              .withArrayProperty("tool_calls")
              .addObject()
              .put("id", formatCallId(call.id()))
              .put("type", "function");
      encodedCall.putObject("function").put("name", call.name()).put("arguments", call.arguments());
      JsonNode extraContent = data.path("calls").get(Integer.toString(i));
      if (extraContent != null) {
        encodedCall.set("extra_content", extraContent);
      } else if (i == 0 && request.requires(Workaround.SIGNATURE_PLACEHOLDER)) {
        encodedCall
            .withObject("/extra_content/google")
            .put("thought_signature", SIGNATURE_PLACEHOLDER);
      }
    }
  }

  private String formatCallId(String id) {
    return request.requires(Workaround.SHORT_CALL_IDS)
        ? ModelTexts.hashText(id).substring(0, 9)
        : id;
  }
}
