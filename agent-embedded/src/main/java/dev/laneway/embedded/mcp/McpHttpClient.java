package dev.laneway.embedded.mcp;

import dev.laneway.embedded.config.McpServerConfig;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.NetworkFailures;
import dev.laneway.support.PlatformHttp;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/**
 * Sends the HTTP requests of one MCP session. All I/O runs on the calling virtual thread, so an
 * interrupt closes the socket.
 */
final class McpHttpClient {
  static final String SESSION_HEADER = "Mcp-Session-Id";
  static final String VERSION_HEADER = "MCP-Protocol-Version";

  private static final Pattern CONTROL_CHARACTER = Pattern.compile("\\p{Cntrl}");
  private static final int MAX_REDIRECTS = 5;
  private static final int MAX_ERROR_BYTES = 500;
  private static final Set<Integer> REDIRECT_STATUSES = Set.of(301, 302, 307, 308);

  private final OkHttpClient client;
  private final HttpUrl endpoint;
  private final Map<String, String> headers = new ConcurrentHashMap<>();

  McpHttpClient(URI url, McpServerConfig config, NetworkSettings network) {
    endpoint = HttpUrl.get(url.toString());
    config.headers().forEach((name, secret) -> headers.put(name, secret.value()));
    client =
        PlatformHttp.client(network)
            .protocols(List.of(Protocol.HTTP_1_1))
            .connectTimeout(Duration.ofSeconds(config.connectTimeout()))
            .readTimeout(Duration.ZERO)
            .callTimeout(Duration.ZERO)
            .build();
  }

  /** Sets a header of every later request. */
  void putSessionHeader(String name, String value) {
    headers.put(name, value);
  }

  boolean hasSession() {
    return headers.containsKey(SESSION_HEADER);
  }

  /**
   * Returns the 2xx response to a request, following redirects within the endpoint's origin.
   *
   * @param requestHeaders the headers of this request only
   * @throws RequestNotExecutedException if no connection was established or the status is 3xx or
   *     4xx
   */
  Response sendRequest(
      String method, @Nullable RequestBody body, Map<String, String> requestHeaders)
      throws IOException {
    HttpUrl url = endpoint;
    for (int redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
      Response response =
          executeRequest(
              new Request.Builder()
                  .url(url)
                  .method(method, body)
                  .headers(createHeaders(requestHeaders))
                  .build());
      if (response.isSuccessful()) {
        return response;
      }
      try (response) {
        if (!REDIRECT_STATUSES.contains(response.code())) {
          throw createStatusException(response);
        }
        url = resolveRedirect(response);
      }
    }
    throw new RequestNotExecutedException(
        "the server redirected more than " + MAX_REDIRECTS + " times", false);
  }

  private Headers createHeaders(Map<String, String> requestHeaders) {
    var builder =
        new Headers.Builder()
            .add("User-Agent", "Laneway")
            .add("Accept", "application/json, text/event-stream")
            .add("Accept-Encoding", "identity")
            // On a reused connection that the server had closed, a call's outcome would be unknown.
            .add("Connection", "close");
    // OkHttp's validation is avoided, because its exception would contain the credential.
    headers.forEach(
        (name, value) -> builder.removeAll(name).addUnsafeNonAscii(name, removeControls(value)));
    requestHeaders.forEach(
        (name, value) -> builder.removeAll(name).addUnsafeNonAscii(name, removeControls(value)));
    return builder.build();
  }

  private static String removeControls(String value) {
    return CONTROL_CHARACTER.matcher(value).replaceAll("");
  }

  private Response executeRequest(Request request) throws IOException {
    try {
      return client.newCall(request).execute();
    } catch (IOException e) {
      ChannelException classified = NetworkFailures.classify(endpoint.host(), e);
      throw classified.failure() instanceof Failure.Unavailable
          ? new RequestNotExecutedException(String.valueOf(classified.getMessage()), false)
          : e;
    }
  }

  /** Another origin must not receive the configured headers or a tool's arguments. */
  private HttpUrl resolveRedirect(Response response) throws RequestNotExecutedException {
    String location = response.header("Location");
    HttpUrl target = location == null ? null : response.request().url().resolve(location);
    if (target == null) {
      throw new RequestNotExecutedException(
          "HTTP " + response.code() + " has no valid Location header", false);
    }
    if (!target.scheme().equals(endpoint.scheme())
        || !target.host().equals(endpoint.host())
        || target.port() != endpoint.port()) {
      throw new RequestNotExecutedException(
          "the server redirects to another origin, "
              + target.redact()
              + "; set url to it if it is trusted",
          false);
    }
    return target;
  }

  private IOException createStatusException(Response response) throws IOException {
    int status = response.code();
    if (status == 401 || status == 403) {
      return new RequestNotExecutedException(
          "HTTP "
              + status
              + "; set a valid token in headers.Authorization (OAuth is not supported)",
          false);
    }
    String body = response.peekBody(MAX_ERROR_BYTES).string().strip();
    String message = body.isEmpty() ? "HTTP " + status : "HTTP " + status + ": " + body;
    // The specification requires 404 for an unknown session, but the reference server sends 400.
    boolean sessionExpired =
        hasSession()
            && (status == 404
                || (status == 400 && body.toLowerCase(Locale.ROOT).contains("session")));
    return status >= 500
        ? new IOException(message)
        : new RequestNotExecutedException(message, sessionExpired);
  }
}
