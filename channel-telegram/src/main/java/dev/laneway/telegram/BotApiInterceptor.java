package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.support.Json;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.Response;
import okhttp3.ResponseBody;

/** Throws {@link ErrorResponseException} for each HTTP error. */
final class BotApiInterceptor implements Interceptor {
  private static final Set<String> UPLOAD_METHODS = Set.of("sendphoto", "senddocument");
  private static final int MAX_ERROR_BYTES = 64 * 1024;

  /** Propagates an HTTP error through the SDK, which discards the status of a non-JSON response. */
  static final class ErrorResponseException extends IOException {
    private final BotApiException error;

    private ErrorResponseException(BotApiException error) {
      this.error = error;
    }

    BotApiException getError() {
      return error;
    }
  }

  @Override
  public Response intercept(Chain chain) throws IOException {
    HttpUrl requestedUrl = chain.request().url();
    Response response = chain.proceed(chain.request());
    if (response.isSuccessful()) {
      return UPLOAD_METHODS.contains(requestedUrl.pathSegments().getLast().toLowerCase(Locale.ROOT))
          ? retainMessageId(response)
          : response;
    }
    try (response) {
      JsonNode body = Json.parseOrMissing(response.peekBody(MAX_ERROR_BYTES).bytes());
      throw new ErrorResponseException(BotApiException.fromErrorResponse(response, body));
    }
  }

  /**
   * Removes the other fields of a sent message, because the SDK rejects unknown subtypes in them.
   */
  private static Response retainMessageId(Response response) throws IOException {
    try (response) {
      JsonNode body = Json.parseOrMissing(response.body().bytes());
      if (body.path("result") instanceof ObjectNode message) {
        message.retain("message_id", "date", "chat");
      }
      return response
          .newBuilder()
          .body(ResponseBody.create(body.toString(), response.body().contentType()))
          .build();
    }
  }
}
