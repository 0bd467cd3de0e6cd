package dev.laneway.plugin.server;

import java.util.Map;
import java.util.Optional;

/**
 * An HTTP request.
 *
 * @param headers keyed by lower-case name
 * @param body the raw bytes, suitable for signature verification
 * @param remoteAddress the IP address of the peer, which can be a proxy; empty if unknown
 */
public record WebRequest(
    String path,
    Map<String, String> query,
    Map<String, String> headers,
    byte[] body,
    String remoteAddress) {
  public WebRequest(
      String path, Map<String, String> query, Map<String, String> headers, byte[] body) {
    this(path, query, headers, body, "");
  }

  /** Returns the token of the {@code Authorization} header; empty unless its scheme is Bearer. */
  public Optional<String> findBearerToken() {
    String[] parts = headers.getOrDefault("authorization", "").split(" ", 2);
    return parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")
        ? Optional.of(parts[1].strip())
        : Optional.empty();
  }
}
