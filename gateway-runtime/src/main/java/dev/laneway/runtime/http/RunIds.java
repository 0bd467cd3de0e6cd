package dev.laneway.runtime.http;

import dev.laneway.plugin.server.WebRequest;
import dev.laneway.support.Json;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Derives message ids, which deduplicate retried requests. */
final class RunIds {
  private RunIds() {}

  /**
   * Returns the same id for the same {@code idempotencyKey} and {@code fields}, and a random id if
   * the key is empty.
   */
  static String createRunId(String idempotencyKey, @Nullable Object... fields) {
    return (idempotencyKey.isEmpty()
            ? UUID.randomUUID()
            : UUID.nameUUIDFromBytes(Json.bytes(List.of(idempotencyKey, Arrays.asList(fields)))))
        .toString();
  }

  /** Returns the request's idempotency key; empty if it has none. */
  static String findIdempotencyKey(WebRequest request, JsonBody body) throws RequestException {
    String header =
        request
            .headers()
            .getOrDefault(
                "idempotency-key",
                request.headers().getOrDefault("x-openclaw-idempotency-key", ""));
    return (header.isBlank() ? body.getText("idempotencyKey") : header).strip();
  }
}
