package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.embedded.model.LanguageModel.FinishReason;
import dev.laneway.embedded.model.ModelJson;
import dev.laneway.plugin.agent.TokenUsage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The Anthropic Messages API. Its provider data is the content blocks of a reply with thinking, in
 * order, with only the type of each tool call.
 */
final class AnthropicCodec implements ModelApiCodec {
  private final ApiRequest request;
  private final ReplyAccumulator reply;
  private final Map<Integer, JsonFragments> blocksByIndex = new TreeMap<>();

  /** The tool inputs in block start events, which apply unless a delta follows. */
  private final Map<Integer, String> initialToolInputs = new HashMap<>();

  private boolean hasThinking;

  AnthropicCodec(ApiRequest request, ReplyAccumulator reply) {
    this.request = request;
    this.reply = reply;
  }

  @Override
  public String getPath() {
    return "/messages";
  }

  @Override
  public ObjectNode encodeRequest() {
    return AnthropicEncoder.encodeRequest(request);
  }

  /** Cached input tokens are reported separately, and count as input. */
  @Override
  public Optional<TokenUsage> decodeUsage(JsonNode event) {
    JsonNode usage = (event.has("usage") ? event : event.path("message")).path("usage");
    if (!usage.isObject()) {
      return Optional.empty();
    }
    long readTokens = usage.path("cache_read_input_tokens").asLong();
    long writeTokens = usage.path("cache_creation_input_tokens").asLong();
    return Optional.of(
        new TokenUsage(
            usage.path("input_tokens").asLong() + readTokens + writeTokens,
            usage.path("output_tokens").asLong(),
            readTokens,
            writeTokens,
            usage.at("/output_tokens_details/thinking_tokens").asLong()));
  }

  @Override
  public void decodeEvent(JsonNode event) throws InterruptedException {
    int index = event.path("index").asInt();
    switch (event.path("type").asText()) {
      case "content_block_start" -> startBlock(index, event.path("content_block"));
      case "content_block_delta" -> decodeDelta(index, event.path("delta"));
      case "message_delta" -> decodeStopReason(event.path("delta"));
      case "message_stop" -> finishMessage();
      default -> {}
    }
  }

  @Override
  public boolean decodeResponse(JsonNode response) throws InterruptedException {
    for (int i = 0; i < response.path("content").size(); i++) {
      startBlock(i, response.path("content").path(i));
    }
    decodeStopReason(response);
    finishMessage();
    return response.has("content");
  }

  private void startBlock(int index, JsonNode content) throws InterruptedException {
    if (!(content instanceof ObjectNode block)) {
      return;
    }
    switch (block.path("type").asText()) {
      case "text" -> {
        reply.countStoredChars(ReplyAccumulator.ITEM_OVERHEAD_CHARS);
        blocksByIndex.put(index, new JsonFragments(block.retain("type", "text")));
        reply.appendText(block.path("text").asText(""));
      }
      case AnthropicEncoder.TOOL_USE -> {
        reply.appendToolCallFragment(
            index, block.path("id").asText(""), block.path("name").asText(""), "");
        String input = block.path("input").isEmpty() ? "" : block.path("input").toString();
        reply.countStoredChars(ReplyAccumulator.ITEM_OVERHEAD_CHARS + input.length());
        initialToolInputs.put(index, input);
        blocksByIndex.put(index, new JsonFragments(block.retain("type")));
      }
      case "thinking", "redacted_thinking" -> {
        hasThinking = true;
        reply.reportReasoning(ReplyAccumulator.ITEM_OVERHEAD_CHARS + block.toString().length());
        blocksByIndex.put(index, new JsonFragments(block));
      }
      default -> reply.reportProgress(0);
    }
  }

  private void decodeDelta(int index, JsonNode delta) throws InterruptedException {
    switch (delta.path("type").asText()) {
      case "text_delta" -> {
        appendBlockField(index, delta, "text");
        reply.appendText(delta.path("text").asText(""));
      }
      case "input_json_delta" -> {
        initialToolInputs.remove(index);
        reply.appendToolCallFragment(index, "", "", delta.path("partial_json").asText(""));
      }
      case "thinking_delta" -> reply.reportReasoning(appendBlockField(index, delta, "thinking"));
      case "signature_delta" -> reply.reportReasoning(appendBlockField(index, delta, "signature"));
      default -> reply.reportProgress(0);
    }
  }

  private int appendBlockField(int index, JsonNode delta, String field) {
    JsonFragments block = blocksByIndex.get(index);
    return block == null ? 0 : block.appendText(field, delta.path(field).asText(""));
  }

  private void decodeStopReason(JsonNode message) {
    if (message.hasNonNull("stop_reason")) {
      reply.recordFinishReason(
          switch (message.path("stop_reason").asText()) {
            case "end_turn", "stop_sequence", "tool_use" -> FinishReason.FINISHED;
            case "max_tokens", "model_context_window_exceeded" -> FinishReason.TOKEN_LIMIT;
            case "refusal" -> FinishReason.REFUSED;
            default -> FinishReason.STOPPED_BY_PROVIDER;
          });
    }
  }

  private void finishMessage() {
    initialToolInputs.forEach((index, input) -> reply.appendToolCallFragment(index, "", "", input));
    initialToolInputs.clear();
    reply.markComplete();
  }

  @Override
  public JsonNode getProviderData() {
    ArrayNode blocks = ModelJson.MAPPER.createArrayNode();
    if (hasThinking) {
      blocksByIndex.values().stream()
          .map(JsonFragments::toObject)
          .filter(block -> !block.has("text") || !block.path("text").asText().isBlank())
          .forEach(blocks::add);
    }
    return blocks;
  }
}
