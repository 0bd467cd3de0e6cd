package dev.laneway.runtime.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.support.Json;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the responses of one Chat Completions request.
 *
 * @param created the request's time in seconds since the epoch
 */
record CompletionEncoder(String runId, String model, long created) {

  /**
   * Returns the content of an ended message: its answer, or a command's output.
   *
   * @throws RequestException if the message has neither
   */
  static String extractContent(SessionEvent.MessageEnded ended) throws RequestException {
    MessageStatus status = ended.status();
    Entry.Assistant answer = ended.answer();
    if (answer != null) {
      return answer.text()
          + answer.files().stream()
              .map(file ->
                  "\n\n[Attached in session " + status.sessionKey() + ": " + file.name() + "]")
              .collect(Collectors.joining());
    }
    if (status.outcome() == Outcome.HANDLED) {
      return status.notice();
    }
    throw new RequestException(
        switch (Objects.requireNonNull(status.outcome())) {
          case REFUSED, DROPPED -> 429;
          case CANCELLED, SUPERSEDED -> 409;
          case FAILED -> 502;
          case ANSWERED, SUMMARIZED, HANDLED -> 410;
        },
        "no answer is available (%s): %s"
            .formatted(EnumNames.format(status.outcome()), status.reason()));
  }

  static ObjectNode encodeError(RequestException error) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    json.putObject("error")
        .put("message", error.getMessage())
        .put("type", error.getStatus() < 500 ? "invalid_request_error" : "server_error")
        .putNull("param")
        .put("code", error.getStatus() == 404 ? "model_not_found" : null);
    return json;
  }

  ObjectNode encodeCompletion(String content, Optional<TokenUsage> usage) {
    ObjectNode json = createEnvelope("chat.completion");
    json.putArray("choices")
        .addObject()
        .put("index", 0)
        .put("finish_reason", "stop")
        .putNull("logprobs")
        .putObject("message")
        .put("role", "assistant")
        .put("content", content)
        .putNull("refusal");
    usage.ifPresent(tokens -> json.set("usage", encodeUsage(tokens)));
    return json;
  }

  /** Encodes the chunk that follows the finish reason for {@code stream_options.include_usage}. */
  ObjectNode encodeUsageChunk(TokenUsage usage) {
    ObjectNode json = createEnvelope("chat.completion.chunk");
    json.putArray("choices");
    return json.set("usage", encodeUsage(usage));
  }

  private static ObjectNode encodeUsage(TokenUsage usage) {
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("prompt_tokens", usage.inputTokens())
            .put("completion_tokens", usage.outputTokens())
            .put("total_tokens", usage.sumTokens());
    json.putObject("prompt_tokens_details").put("cached_tokens", usage.cacheReadTokens());
    json.putObject("completion_tokens_details").put("reasoning_tokens", usage.reasoningTokens());
    return json;
  }

  /** Encodes a chunk; {@code finishReason} is null in all but the last with a choice. */
  ObjectNode encodeChunk(Map<String, String> delta, @Nullable String finishReason) {
    ObjectNode json = createEnvelope("chat.completion.chunk");
    json.putArray("choices")
        .addObject()
        .put("index", 0)
        .put("finish_reason", finishReason)
        .putPOJO("delta", delta);
    return json;
  }

  private ObjectNode createEnvelope(String type) {
    return Json.MAPPER
        .createObjectNode()
        .put("id", "chatcmpl-" + runId)
        .put("object", type)
        .put("created", created)
        .put("model", model);
  }
}
