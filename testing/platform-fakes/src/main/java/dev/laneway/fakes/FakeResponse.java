package dev.laneway.fakes;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** An HTTP response of a fake. */
public record FakeResponse(int status, Map<String, String> headers, byte[] body) {
  /** Closes the connection without a response. */
  public static final FakeResponse HANG_UP = empty(0);

  public static FakeResponse empty(int status) {
    return new FakeResponse(status, Map.of(), new byte[0]);
  }

  /** Returns a response with {@code value}, a tree, map, list or record, serialized as JSON. */
  public static FakeResponse ofJson(int status, Object value) {
    return ofBytes(
        status, "application/json", Json.tree(value).toString().getBytes(StandardCharsets.UTF_8));
  }

  public static FakeResponse ofBytes(int status, String mediaType, byte[] body) {
    return new FakeResponse(status, Map.of("Content-Type", mediaType), body);
  }

  public FakeResponse withHeader(String name, String value) {
    Map<String, String> merged = new HashMap<>(headers);
    merged.put(name, value);
    return new FakeResponse(status, merged, body);
  }
}
