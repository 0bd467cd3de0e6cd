package dev.laneway.fakes.telegram;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import java.util.Map;

/** A Bot API error response. */
public final class BotApiError extends Exception {
  private final int status;
  private final transient Map<String, ?> parameters;

  public BotApiError(int status, String description) {
    this(status, description, Map.of());
  }

  BotApiError(int status, String description, Map<String, ?> parameters) {
    super(description);
    this.status = status;
    this.parameters = parameters;
  }

  public static BotApiError badRequest(String reason) {
    return new BotApiError(400, "Bad Request: " + reason);
  }

  public static BotApiError tooManyRequests(long retryAfterSeconds) {
    return new BotApiError(
        429,
        "Too Many Requests: retry after " + retryAfterSeconds,
        Map.of("retry_after", retryAfterSeconds));
  }

  public static BotApiError conflict() {
    return new BotApiError(
        409,
        "Conflict: terminated by other getUpdates request; make sure that only one bot instance is"
            + " running");
  }

  public FakeResponse toResponse() {
    var body =
        Json.createObject()
            .put("ok", false)
            .put("error_code", status)
            .put("description", getMessage());
    if (!parameters.isEmpty()) {
      body.set("parameters", Json.tree(parameters));
    }
    return FakeResponse.ofJson(status, body);
  }
}
