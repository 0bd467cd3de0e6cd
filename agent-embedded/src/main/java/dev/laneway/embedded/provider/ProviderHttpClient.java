package dev.laneway.embedded.provider;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.support.PlatformHttp;
import dev.laneway.support.agent.ReplyTooLargeException;
import dev.laneway.support.agent.SseReader;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.ConnectionSpec;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;

/**
 * The pooled, blocking HTTP client of one provider. Thread-safe.
 *
 * <p>All socket I/O runs on the calling virtual thread, so an interrupt closes the socket in every
 * phase. Synchronous calls bypass OkHttp's per-host limit; only the lanes limit concurrency.
 */
final class ProviderHttpClient implements AutoCloseable {
  /** The type of the only event of a response that is a JSON object instead of a stream. */
  static final String NON_STREAMED_EVENT = "non-streamed response";

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);
  private static final int MAX_BODY_BYTES = 8 << 20;
  private static final MediaType JSON_TYPE = MediaType.get("application/json");

  private final ModelProvider provider;
  private final OkHttpClient client;

  /** The URL and headers of each stream, which are slow to parse and validate. */
  private final Map<StreamKey, Request> streamRequests = new ConcurrentHashMap<>();

  private record StreamKey(String path, Map<String, String> headers) {}

  ProviderHttpClient(ModelProvider provider, NetworkSettings network) {
    this.provider = provider;
    OkHttpClient.Builder builder =
        PlatformHttp.client(network)
            // HTTP/2 would read on a separate thread, and one connection error would fail all
            // of its streams.
            .protocols(List.of(Protocol.HTTP_1_1))
            // Fast fallback would connect on a separate platform thread.
            .fastFallback(false)
            // Replaces a pooled connection that the server has closed, which vLLM does after 5
            // seconds. A model request is safe to repeat before any response has arrived.
            .retryOnConnectionFailure(true)
            .connectTimeout(CONNECT_TIMEOUT)
            .readTimeout(provider.readTimeout())
            .writeTimeout(provider.readTimeout())
            .callTimeout(Duration.ZERO)
            .addNetworkInterceptor(chain -> configureSocket(chain, provider.headerTimeout()));
    if (provider.baseUrl().startsWith("http:")) {
      // Skips loading the trust store, which is slow.
      builder.connectionSpecs(List.of(ConnectionSpec.CLEARTEXT));
    }
    this.client = builder.build();
  }

  /**
   * Returns the response body of a request.
   *
   * @param json the body of a POST request; null for a GET request
   * @param timeout the timeout of the entire call
   * @throws ProviderHttpException if the status is not 2xx
   */
  String fetchText(String url, @Nullable String json, Map<String, String> headers, Duration timeout)
      throws IOException {
    return fetchBody(
        url, json == null ? null : RequestBody.create(json, JSON_TYPE), headers, timeout);
  }

  /** Like {@link #fetchText}, for a request body of any type. */
  String fetchBody(
      String url, @Nullable RequestBody body, Map<String, String> headers, Duration timeout)
      throws IOException {
    Request.Builder request = createRequest(url, headers);
    if (body != null) {
      request.post(body);
    }
    Call call = client.newCall(request.build());
    call.timeout().timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    try (Response response = call.execute()) {
      checkStatus(response);
      return readBody(response);
    }
  }

  /**
   * Posts {@code json}, and passes each server-sent event to {@code listener} until the stream
   * ends.
   *
   * @param path relative to the provider's base URL
   * @param timeout the timeout of the entire call; zero disables it
   * @throws ProviderHttpException if the status is not 2xx or the response is a web page
   */
  void streamEvents(
      String path,
      Map<String, String> headers,
      byte[] json,
      Duration timeout,
      SseReader.Listener listener)
      throws IOException, InterruptedException {
    var key = new StreamKey(path, headers);
    Request template = streamRequests.get(key);
    if (template == null) {
      template = createRequest(provider.resolveUrl(path), headers).build();
      streamRequests.put(key, template);
    }
    Call call =
        client.newCall(template.newBuilder().post(RequestBody.create(json, JSON_TYPE)).build());
    call.timeout().timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    try (Response response = call.execute()) {
      try {
        checkStatus(response);
        checkContentType(response);
        if (hasJsonBody(response)) {
          listener.onEvent(NON_STREAMED_EVENT, readBody(response));
        } else {
          SseReader.readEvents(response.body().source(), listener);
        }
      } finally {
        // Otherwise close() would drain an unfinished stream. A fully read one is unaffected.
        call.cancel();
      }
    }
  }

  /** The provider's configured headers override {@code apiHeaders}. */
  private Request.Builder createRequest(String url, Map<String, String> apiHeaders)
      throws MalformedURLException {
    // Compression would let a server or proxy buffer the events.
    var headers =
        new Headers.Builder().add("User-Agent", "Laneway").add("Accept-Encoding", "identity");
    try {
      apiHeaders.forEach((name, value) -> replaceHeader(headers, name, value));
      provider.headers().forEach((name, secret) -> replaceHeader(headers, name, secret.value()));
      return new Request.Builder().url(url).headers(headers.build());
    } catch (IllegalArgumentException e) {
      throw new MalformedURLException(e.getMessage());
    }
  }

  /** Avoids OkHttp's validation of {@code value}, whose exception would contain the credential. */
  private static void replaceHeader(Headers.Builder headers, String name, String value) {
    headers.removeAll(name).addUnsafeNonAscii(name, value.replaceAll("\\p{Cntrl}", " ").strip());
  }

  /**
   * Applies {@code headerTimeout} until the response headers arrive, which OkHttp has no setting
   * for. TCP keep-alive detects a lost peer on a stream that has no read timeout.
   */
  private static Response configureSocket(Interceptor.Chain chain, Duration headerTimeout)
      throws IOException {
    Socket socket = requireNonNull(chain.connection()).socket();
    socket.setKeepAlive(true);
    socket.setTcpNoDelay(true);
    if (headerTimeout.isZero()) {
      return chain.proceed(chain.request());
    }
    socket.setSoTimeout((int) headerTimeout.toMillis());
    Response response = chain.proceed(chain.request());
    socket.setSoTimeout(chain.readTimeoutMillis());
    return response;
  }

  private static void checkStatus(Response response) throws IOException {
    if (!response.isSuccessful()) {
      throw new ProviderHttpException(
          response.code(), response.header("Retry-After"), readBody(response));
    }
  }

  /** Rejects only types known to be wrong, because some servers mislabel their event streams. */
  private static void checkContentType(Response response) throws IOException {
    String contentType = requireNonNullElse(response.header("Content-Type"), "");
    if (response.code() == 204 || contentType.startsWith("text/html")) {
      throw new ProviderHttpException(response.code(), null, readBody(response));
    }
  }

  /** Inspects the first byte after any whitespace, which some servers send as a keep-alive. */
  private static boolean hasJsonBody(Response response) throws IOException {
    BufferedSource source = response.body().source();
    for (int skippedBytes = 0; skippedBytes < MAX_BODY_BYTES && source.request(1); skippedBytes++) {
      byte firstByte = source.getBuffer().getByte(0);
      if (!Character.isWhitespace(firstByte)) {
        return firstByte == '{';
      }
      source.skip(1);
    }
    return false;
  }

  private static String readBody(Response response) throws IOException {
    BufferedSource source = response.body().source();
    if (source.request(MAX_BODY_BYTES + 1) && response.isSuccessful()) {
      throw new ReplyTooLargeException("the response", MAX_BODY_BYTES, "bytes");
    }
    return source.readUtf8(Math.min(source.getBuffer().size(), MAX_BODY_BYTES));
  }

  @Override
  public void close() {
    PlatformHttp.close(client);
  }
}
