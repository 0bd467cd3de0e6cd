package dev.laneway.fakes.discord;

import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;

/** A Discord REST error response. */
final class DiscordApiError extends Exception {
  private static final int INVALID_FORM_BODY = 50035;

  private final int status;
  private final int code;

  DiscordApiError(int status, int code, String message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static DiscordApiError invalidFormBody(String reason) {
    return new DiscordApiError(400, INVALID_FORM_BODY, "Invalid Form Body: " + reason);
  }

  /** Returns true if the error indicates a malformed request, which is a client bug. */
  boolean isViolation() {
    return code == INVALID_FORM_BODY;
  }

  FakeResponse toResponse() {
    return FakeResponse.ofJson(
        status, Json.createObject().put("code", code).put("message", getMessage()));
  }
}
