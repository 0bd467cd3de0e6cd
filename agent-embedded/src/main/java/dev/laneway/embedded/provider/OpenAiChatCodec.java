package dev.laneway.embedded.provider;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The Chat Completions API of OpenAI and compatible servers. Its provider data has extra fields of
 * the message, and the {@code extra_content} of tool calls by index.
 */
final class OpenAiChatCodec implements ModelApiCodec {
  private final ApiRequest request;
  private final ReplyAccumulator reply;
  private final ObjectNode providerData = ModelJson.MAPPER.createObjectNode();
  private final StringBuilder reasoning = new StringBuilder();
  private final List<JsonFragments> reasoningDetails = new ArrayList<>();
  private boolean finishReasonReceived;

  OpenAiChatCodec(ApiRequest request, ReplyAccumulator reply) {
    this.request = request;
    this.reply = reply;
  }

  @Override
  public String getPath() {
    return "/chat/completions";
  }

  @Override
  public ObjectNode encodeRequest() {
    return OpenAiChatEncoder.encodeRequest(request);
  }

  @Override
  public Optional<TokenUsage> decodeUsage(JsonNode event) {
    return OpenAiFields.parseUsage(event.path("usage"));
  }

  @Override
  public void decodeEvent(JsonNode event) throws InterruptedException {
    JsonNode choice = event.path("choices").path(0);
    JsonNode delta = choice.path(choice.has("delta") ? "delta" : "message");
    decodeReasoning(delta);
    reply.appendText(extractText(delta.path("content")));
    reply.appendText(delta.path("refusal").asText(""));
    delta.path("tool_calls").forEach(this::decodeToolCall);
    String reason = choice.path("finish_reason").asText("");
    finishReasonReceived |= !reason.isEmpty();
    FinishReason finishReason = parseFinishReason(reason.toLowerCase(Locale.ROOT));
    if (finishReason != null) {
      reply.recordFinishReason(finishReason);
      reply.markComplete();
    }
  }

  @Override
  public boolean decodeResponse(JsonNode response) throws InterruptedException {
    decodeEvent(response);
    decodeDoneMarker();
    return response.has("choices");
  }

  /**
   * Some servers omit the finish reason. Incomplete tool arguments still show that the stream was
   * truncated.
   */
  @Override
  public void decodeDoneMarker() {
    if (!finishReasonReceived && reply.hasCompleteToolArguments()) {
      reply.recordFinishReason(FinishReason.FINISHED);
      reply.markComplete();
    }
  }

  private void decodeToolCall(JsonNode call) {
    JsonNode arguments = call.path("function").path("arguments");
    int callIndex =
        reply.appendToolCallFragment(
            call.path("index").asInt(),
            call.path("id").asText(""),
            call.path("function").path("name").asText(""),
            arguments.isContainerNode() ? arguments.toString() : arguments.asText(""));
    if (call.hasNonNull("extra_content") && callIndex >= 0) {
      reply.reportProgress(call.path("extra_content").toString().length());
      providerData
          .withObjectProperty("calls")
          .set(Integer.toString(callIndex), call.path("extra_content"));
    }
  }

  private void decodeReasoning(JsonNode delta) {
    String reasoningText = delta.path("reasoning_content").asText("");
    reasoning.append(reasoningText);
    if (!reasoningText.isEmpty()
        || !delta.path("reasoning").asText("").isEmpty()
        || delta.path("content").isArray()) {
      reply.reportReasoning(reasoningText.length());
    }
    delta.path("reasoning_details").forEach(this::decodeReasoningDetail);
  }

  /** OpenRouter streams each text or summary block as fragments with the same type and index. */
  private void decodeReasoningDetail(JsonNode fragment) {
    if (!(fragment instanceof ObjectNode detail)) {
      return;
    }
    int storedChars = 0;
    if (reasoningDetails.isEmpty()
        || detail.has("data")
        || !reasoningDetails.getLast().hasSameFields(detail, "type", "index")) {
      reasoningDetails.add(new JsonFragments(detail.objectNode()));
      storedChars = detail.toString().length();
    }
    for (Map.Entry<String, JsonNode> field : detail.properties()) {
      storedChars +=
          switch (field.getKey()) {
            case "text", "summary", "signature" ->
                reasoningDetails.getLast().appendText(field.getKey(), field.getValue().asText(""));
            default -> reasoningDetails.getLast().addIfAbsent(field.getKey(), field.getValue());
          };
    }
    reply.reportReasoning(storedChars);
  }

  @Override
  public JsonNode getProviderData() {
    // Chat templates discard the reasoning of a final answer, so it is stored only where it is
    // required.
    if (!reasoning.isEmpty()
        && (reply.hasToolCalls() || request.requires(Workaround.REASONING_PLACEHOLDER))) {
      providerData.withObjectProperty("message").put("reasoning_content", reasoning.toString());
    }
    if (!reasoningDetails.isEmpty()) {
      providerData
          .withObjectProperty("message")
          .putArray("reasoning_details")
          .addAll(reasoningDetails.stream().map(JsonFragments::toObject).toList());
    }
    return providerData;
  }

  /** Mistral sends an array of parts, of which only the top-level text belongs to the answer. */
  private static String extractText(JsonNode content) {
    return content.isArray()
        ? content.valueStream().map(part -> part.path("text").asText("")).collect(joining())
        : content.asText("");
  }

  /**
   * Returns null for any other reason, such as {@code error}, which leaves the reply incomplete.
   */
  private static @Nullable FinishReason parseFinishReason(String reason) {
    return switch (reason) {
      case "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence" ->
          FinishReason.FINISHED;
      case "length", "model_length", "max_tokens" -> FinishReason.TOKEN_LIMIT;
      case "content_filter" -> FinishReason.STOPPED_BY_PROVIDER;
      case "refusal" -> FinishReason.REFUSED;
      default -> null;
    };
  }
}
