package dev.laneway.remote;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.context.PluginContext;
import dev.laneway.support.ConfigChecks;
import dev.laneway.support.PlatformHttp;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import org.jspecify.annotations.Nullable;

/** The HTTP client of one remote agent. Thread-safe. */
final class RemoteClient implements AutoCloseable {
  /**
   * Below the idle timeout of common servers, because a request on a closed connection has an
   * unknown result.
   */
  private static final long KEEP_ALIVE_MILLIS = 1500;

  private static final int MAX_IDLE_CONNECTIONS = 64;

  private final URI url;
  private final Map<String, Secret> headers;
  private final Duration turnTimeout;
  private final PluginContext context;
  private @Nullable OkHttpClient http;

  RemoteClient(URI url, Map<String, Secret> headers, Duration turnTimeout, PluginContext context) {
    this.url = url;
    this.headers = headers;
    this.turnTimeout = turnTimeout;
    this.context = context;
  }

  static void validateSettings(URI url, Map<String, Secret> headers, Duration turnTimeout) {
    ConfigChecks.webUrl(url, "url");
    if (url.getUserInfo() != null || url.getPort() == 0 || url.getPort() > 65_535) {
      throw new IllegalArgumentException(
          "url must have a valid port and no user name; put credentials in headers");
    }
    headers.forEach((name, value) -> {
      if (!name.matches("[\\w!#$%&'*+.^`|~-]+") || !value.value().matches("[\\t\\x20-\\x7e]*")) {
        throw new IllegalArgumentException(
            "headers." + name + " must have a valid name and one line of ASCII text");
      }
    });
    if (turnTimeout.toMillis() < 1 || turnTimeout.toDays() >= 24) {
      throw new IllegalArgumentException("turnTimeout must be greater than 0 and less than 24d");
    }
  }

  HttpUrl getUrl() {
    return HttpUrl.get(url.toString());
  }

  boolean hasHeaders() {
    return !headers.isEmpty();
  }

  Duration getTurnTimeout() {
    return turnTimeout;
  }

  Time getTime() {
    return context.time();
  }

  /** Identifies the server in stored state. It omits the query, which can hold a key. */
  String computeEndpointId() {
    return UUID.nameUUIDFromBytes(
            (url.getAuthority() + url.getPath()).getBytes(StandardCharsets.UTF_8))
        .toString();
  }

  Call createCall(Request.Builder request, Duration timeout) {
    headers.forEach((name, value) -> request.header(name, value.value()));
    Call call = getOrCreateHttpClient().newCall(request.build());
    call.timeout().timeout(Math.max(1, timeout.toMillis()), TimeUnit.MILLISECONDS);
    return call;
  }

  private synchronized OkHttpClient getOrCreateHttpClient() {
    if (http == null) {
      // The watchdog and turnTimeout bound a silent agent.
      http =
          PlatformHttp.client(context.network())
              .connectionPool(
                  new ConnectionPool(
                      MAX_IDLE_CONNECTIONS, KEEP_ALIVE_MILLIS, TimeUnit.MILLISECONDS))
              .readTimeout(Duration.ZERO)
              .build();
    }
    return http;
  }

  @Override
  public synchronized void close() {
    if (http != null) {
      PlatformHttp.close(http);
    }
  }
}
