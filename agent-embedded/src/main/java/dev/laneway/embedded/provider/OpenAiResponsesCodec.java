package dev.laneway.embedded.provider;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.embedded.model.ModelMessage;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.agent.ReasoningEffort;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.ToolCall;
import java.util.Iterator;
import java.util.Optional;

/**
 * The OpenAI Responses API, without server-side storage. Its provider data is the reply's output
 * items in order, with only the type of each function call.
 */
final class OpenAiResponsesCodec implements ModelApiCodec {
  private static final String FUNCTION_CALL = "function_call";

  private final ApiRequest request;
  private final ReplyAccumulator reply;
  private final ArrayNode outputItems = ModelJson.MAPPER.createArrayNode();
  private int itemCount;
  private boolean messageTextStreamed;
  private boolean hasOpaqueFields;

  OpenAiResponsesCodec(ApiRequest request, ReplyAccumulator reply) {
    this.request = request;
    this.reply = reply;
  }

  @Override
  public String getPath() {
    return "/responses";
  }

  @Override
  public ObjectNode encodeRequest() {
    ObjectNode body = request.createBody().put("store", false);
    if (!request.system().isBlank()) {
      body.put("instructions", request.system());
    }
    ArrayNode input = body.putArray("input");
    for (ModelMessage message : request.messages()) {
      switch (message) {
        case ModelMessage.User user ->
            encodeContent(
                user, input.addObject().put("type", "message").put("role", "user"), "content");
        case ModelMessage.Assistant assistant -> appendAssistantItems(assistant, input);
        case ModelMessage.ToolResult result ->
            encodeContent(
                result,
                input
                    .addObject()
                    .put("type", "function_call_output")
                    .put("call_id", result.callId()),
                "output");
      }
    }
    if (!request.requires(Workaround.OMIT_ENCRYPTED_REASONING)) {
      body.putArray("include").add("reasoning.encrypted_content");
    }
    Integer maxTokens = request.endpoint().model().maxTokens();
    if (maxTokens != null) {
      body.put("max_output_tokens", maxTokens);
    }
    ReasoningEffort effort = request.effort();
    if (effort != null) {
      body.putObject("reasoning").put("effort", OpenAiFields.formatEffort(effort));
    }
    // Strict mode is the default, and would make every optional parameter required.
    request
        .tools()
        .forEach(tool ->
            tool.writeTo(
                    body.withArrayProperty("tools").addObject().put("type", "function"),
                    "parameters")
                .put("strict", false));
    return body;
  }

  private static void encodeContent(ModelMessage message, ObjectNode item, String field) {
    if (message.images().isEmpty()) {
      item.put(field, message.text());
      return;
    }
    ArrayNode parts = item.putArray(field);
    parts.addObject().put("type", "input_text").put("text", message.text());
    for (FileData image : message.images()) {
      if (image.isPdf()) {
        OpenAiFields.putFile(parts.addObject().put("type", "input_file"), image);
        continue;
      }
      parts
          .addObject()
          .put("type", "input_image")
          .put("image_url", OpenAiFields.formatDataUrl(image))
          .put("detail", "auto");
    }
  }

  private static void appendAssistantItems(ModelMessage.Assistant assistant, ArrayNode input) {
    Iterator<ToolCall> calls = assistant.calls().iterator();
    if (!assistant.providerData().isEmpty()) {
      for (JsonNode item : ModelJson.parseValue(assistant.providerData())) {
        if (!item.path("type").asText().equals(FUNCTION_CALL)) {
          input.add(item);
        } else if (calls.hasNext()) {
          appendFunctionCall(calls.next(), input);
        }
      }
    } else if (!assistant.text().isBlank()) {
      appendAssistantText(assistant.text(), input);
    }
    calls.forEachRemaining(call -> appendFunctionCall(call, input));
  }

  private static ObjectNode appendAssistantText(String text, ArrayNode items) {
    return items.addObject().put("type", "message").put("role", "assistant").put("content", text);
  }

  private static void appendFunctionCall(ToolCall call, ArrayNode input) {
    input
        .addObject()
        .put("type", FUNCTION_CALL)
        .put("call_id", call.id())
        .put("name", call.name())
        .put("arguments", call.arguments());
  }

  @Override
  public Optional<TokenUsage> decodeUsage(JsonNode event) {
    return OpenAiFields.parseUsage(
        (event.has("response") ? event.path("response") : event).path("usage"));
  }

  @Override
  public void decodeEvent(JsonNode event) throws InterruptedException {
    switch (event.path("type").asText()) {
      case "response.output_text.delta", "response.refusal.delta" ->
          appendMessageText(event.path("delta").asText(""));
      case "response.output_item.done" -> decodeItem(event.path("item"));
      case "response.completed" -> finishResponse(event.path("response"), true);
      case "response.incomplete" -> finishResponse(event.path("response"), false);
      case "response.created", "response.in_progress", "response.queued" -> reply.reportPing();
      case "" -> {}
      case "response.reasoning_text.delta", "response.reasoning_summary_text.delta" ->
          reply.reportReasoning(0);
      default -> reply.reportProgress(0);
    }
  }

  @Override
  public boolean decodeResponse(JsonNode response) throws InterruptedException {
    String status = response.path("status").asText("completed");
    if (status.equals("completed") || status.equals("incomplete")) {
      finishResponse(response, status.equals("completed"));
    }
    return response.has("output");
  }

  private void appendMessageText(String text) throws InterruptedException {
    if (!messageTextStreamed && reply.hasText()) {
      reply.appendText("\n\n");
    }
    messageTextStreamed = true;
    reply.appendText(text);
  }

  private void decodeItem(JsonNode item) throws InterruptedException {
    itemCount++;
    switch (item.path("type").asText()) {
      case FUNCTION_CALL -> {
        reply.appendToolCallFragment(
            itemCount,
            item.path("call_id").asText(""),
            item.path("name").asText(""),
            item.path("arguments").asText(""));
        outputItems.addObject().put("type", FUNCTION_CALL);
      }
      case "message" -> decodeMessage(item);
      case "reasoning" -> {
        // Without its encrypted content, the item could only be replayed from server-side storage.
        if (item.hasNonNull("encrypted_content")) {
          hasOpaqueFields = true;
          reply.reportReasoning(item.toString().length());
          outputItems.add(item);
        }
      }
      default -> {}
    }
  }

  private void decodeMessage(JsonNode item) throws InterruptedException {
    String text =
        item.path("content")
            .valueStream()
            .map(part -> part.path("text").asText(part.path("refusal").asText("")))
            .collect(joining());
    if (!text.isBlank()) {
      if (!messageTextStreamed) {
        appendMessageText(text);
      }
      reply.reportProgress(text.length());
      ObjectNode message = appendAssistantText(text, outputItems);
      if (item.hasNonNull("phase")) {
        hasOpaqueFields = true;
        message.set("phase", item.path("phase"));
      }
    }
    messageTextStreamed = false;
  }

  private void finishResponse(JsonNode response, boolean isCompleted) throws InterruptedException {
    if (itemCount == 0) {
      for (JsonNode item : response.path("output")) {
        decodeItem(item);
      }
    }
    reply.recordFinishReason(
        isCompleted
            ? FinishReason.FINISHED
            : response.at("/incomplete_details/reason").asText().equals("content_filter")
                ? FinishReason.STOPPED_BY_PROVIDER
                : FinishReason.TOKEN_LIMIT);
    reply.markComplete();
  }

  @Override
  public JsonNode getProviderData() {
    return hasOpaqueFields ? outputItems : MissingNode.getInstance();
  }
}
