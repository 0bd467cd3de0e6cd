package dev.laneway.embedded.provider;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.embedded.model.ModelJson;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An error response, or an error event in a stream, from a provider. */
final class ProviderHttpException extends IOException {
  static final int UNKNOWN_STATUS = 0;

  final int status;
  final @Nullable String retryAfter;
  final String body;

  ProviderHttpException(int status, @Nullable String retryAfter, String body) {
    super("HTTP " + status);
    this.status = status;
    this.retryAfter = retryAfter;
    this.body = body;
  }

  /**
   * Wraps an error sent with HTTP 200. OpenRouter and vLLM put the actual status in {@code
   * error.code}.
   */
  static ProviderHttpException fromErrorBody(String body) {
    JsonNode event = ModelJson.parseObject(body).orElseGet(ModelJson.MAPPER::createObjectNode);
    JsonNode error =
        event.has("response")
            ? event.at("/response/error")
            : event.has("error") ? event.path("error") : event;
    int code = error.path("code").asInt();
    if (code >= 400 && code < 600) {
      return new ProviderHttpException(code, null, body);
    }
    boolean isInvalidRequest =
        error.path("type").asText().startsWith("invalid_")
            || error.path("code").asText().startsWith("invalid_");
    // A failed response echoes the request, whose text must not be classified.
    return new ProviderHttpException(
        isInvalidRequest ? 400 : UNKNOWN_STATUS,
        null,
        event.has("response") ? error.toString() : body);
  }

  /** Returns true if the status means that the server rejected the request's fields or content. */
  boolean isInvalidRequest() {
    return status == 400 || status == 422;
  }
}
