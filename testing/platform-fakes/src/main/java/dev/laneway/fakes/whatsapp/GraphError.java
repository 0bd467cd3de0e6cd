package dev.laneway.fakes.whatsapp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.Json;
import java.util.Map;

/** Fails an API call with a Graph API error code. */
final class GraphError extends RuntimeException {
  private final int code;

  GraphError(int code, String details) {
    super(details, null, false, false);
    this.code = code;
  }

  static void throwUnless(boolean condition, int code, String details) {
    if (!condition) {
      throw new GraphError(code, details);
    }
  }

  ObjectNode toJson() {
    ObjectNode error = Json.createObject().put("code", code).put("message", "(#" + code + ")");
    error.putObject("error_data").put("details", getMessage());
    return error;
  }

  FakeResponse toResponse() {
    return FakeResponse.ofJson(code == 190 ? 401 : 400, Map.of("error", toJson()));
  }
}
