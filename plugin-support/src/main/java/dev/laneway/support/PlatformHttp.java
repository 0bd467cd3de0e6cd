package dev.laneway.support;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.network.NetworkSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLHandshakeException;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.HttpUrl;
import okhttp3.Interceptor;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import okhttp3.Response;

/** OkHttp utilities for channels: each call is one attempt, and each error is a {@link Failure}. */
public final class PlatformHttp {
  private static final int MAX_CONCURRENT_CALLS = 256;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration DEFAULT_RETRY_AFTER = Duration.ofSeconds(10);
  private static final String RETRY_AFTER_HEADER = "Retry-After";
  private static final MediaType JSON_TYPE = MediaType.get("application/json");

  private PlatformHttp() {}

  /**
   * Returns a client builder with retries disabled, because they could duplicate a message, and
   * redirects disabled, because they could send a token to another host.
   */
  public static OkHttpClient.Builder client() {
    Dispatcher dispatcher = new Dispatcher();
    dispatcher.setMaxRequests(MAX_CONCURRENT_CALLS);
    dispatcher.setMaxRequestsPerHost(MAX_CONCURRENT_CALLS);
    return new OkHttpClient.Builder()
        .dispatcher(dispatcher)
        // A short keep-alive, because a send on a connection that the server closed is Uncertain.
        .connectionPool(new ConnectionPool(MAX_CONCURRENT_CALLS, 25, TimeUnit.SECONDS))
        .followRedirects(false)
        .retryOnConnectionFailure(false)
        .addNetworkInterceptor(PlatformHttp::preventImmediateRetry)
        .readTimeout(TIMEOUT)
        .writeTimeout(TIMEOUT)
        .callTimeout(TIMEOUT);
  }

  /**
   * Returns {@link #client()} with the proxies and certificate authorities of {@code network},
   * which also apply to the client's WebSockets.
   */
  public static OkHttpClient.Builder client(NetworkSettings network) {
    OkHttpClient.Builder builder =
        client().addInterceptor(PlatformHttp::describeUntrustedCertificate);
    if (network.hasProxy()) {
      ProxyRouter.configureClient(builder, network);
    }
    if (!network.certificates().isEmpty()) {
      TlsTrust trust = TlsTrust.of(network.certificates());
      builder.sslSocketFactory(trust.context().getSocketFactory(), trust.trustManager());
    }
    return builder;
  }

  /** Removes {@code Retry-After: 0} from a 503, which OkHttp retries regardless of its settings. */
  private static Response preventImmediateRetry(Interceptor.Chain chain) throws IOException {
    Response response = chain.proceed(chain.request());
    return response.code() == 503 && retryAfter(response, DEFAULT_RETRY_AFTER).isZero()
        ? response.newBuilder().removeHeader(RETRY_AFTER_HEADER).build()
        : response;
  }

  /**
   * Reports an unknown certificate authority with its remediation, instead of the JDK's PKIX
   * message.
   */
  private static Response describeUntrustedCertificate(Interceptor.Chain chain) throws IOException {
    try {
      return chain.proceed(chain.request());
    } catch (SSLHandshakeException e) {
      if (!String.valueOf(e.getMessage()).contains("PKIX path building failed")) {
        throw e;
      }
      var failure =
          new SSLHandshakeException(
              "the certificate of %s is not from a trusted authority; add a private CA to network.caFile"
                  .formatted(chain.request().url().host()));
      failure.initCause(e);
      throw failure;
    }
  }

  public static RequestBody json(Object value) {
    return RequestBody.create(Json.bytes(value), JSON_TYPE);
  }

  /** Cancels the calls of {@code client} and closes its idle connections. */
  public static void close(OkHttpClient client) {
    client.dispatcher().cancelAll();
    client.connectionPool().evictAll();
  }

  /**
   * Classifies {@code error} with {@link NetworkFailures}.
   *
   * @throws InterruptedException if the current thread was interrupted
   */
  public static ChannelException failed(String platform, IOException error)
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return NetworkFailures.classify(platform, error);
  }

  /**
   * Returns the failure for the status of an unsuccessful {@code response}. A channel refines it
   * only with its platform's error codes.
   *
   * <ul>
   *   <li>429 is {@link Failure.RateLimited} for one chat.
   *   <li>401 and 408 are {@link Failure.Unavailable}, so a reply outlasts a token replacement.
   *   <li>5xx is {@link Failure.Uncertain}: a proxy can fail after the platform accepted the send.
   *   <li>Any other status is {@link Failure.Rejected}.
   * </ul>
   */
  public static Failure classifyStatus(Response response) {
    return switch (response.code()) {
      case 429 -> new Failure.RateLimited(retryAfter(response, DEFAULT_RETRY_AFTER), false);
      case 401, 408 -> new Failure.Unavailable();
      default -> response.code() >= 500 ? new Failure.Uncertain() : new Failure.Rejected();
    };
  }

  /**
   * Throws the {@linkplain #classifyStatus failure} of {@code response} unless its status is 2xx.
   *
   * @param operation describes the request in the exception's message
   */
  public static void requireSuccess(String platform, String operation, Response response)
      throws ChannelException {
    if (!response.isSuccessful()) {
      throw new ChannelException(
          classifyStatus(response),
          platform + " returned HTTP " + response.code() + " for " + operation);
    }
  }

  /** Executes {@code call} and returns its response body, which may not exceed {@code maxBytes}. */
  public static byte[] download(String platform, Call call, long maxBytes)
      throws ChannelException, InterruptedException {
    try (Response response = call.execute()) {
      requireSuccess(platform, "a download", response);
      return Downloads.read(
          response.body().byteStream(), response.body().contentLength(), maxBytes);
    } catch (IOException e) {
      throw failed(platform, e);
    }
  }

  /** Returns the {@code Retry-After} header, or {@code defaultDelay} if it is not in seconds. */
  public static Duration retryAfter(Response response, Duration defaultDelay) {
    String seconds = requireNonNullElse(response.header(RETRY_AFTER_HEADER), "");
    return seconds.matches("\\d{1,6}") ? Duration.ofSeconds(Long.parseLong(seconds)) : defaultDelay;
  }

  /**
   * Parses {@code fileUrl} and verifies that it belongs to the platform. Call it before sending a
   * token or a file to that URL.
   *
   * @param apiRoot the configured API URL, whose origin is trusted
   * @param domains the domains that are trusted over HTTPS, including their subdomains
   * @throws ChannelException with {@link Failure.Rejected} for any other URL
   */
  public static HttpUrl ownUrl(
      String platform, String fileUrl, HttpUrl apiRoot, List<String> domains)
      throws ChannelException {
    HttpUrl url = HttpUrl.parse(fileUrl);
    if (url != null) {
      boolean trustedDomain =
          domains.stream().anyMatch(domain -> ("." + url.host()).endsWith("." + domain));
      if ((trustedDomain && url.isHttps())
          || Objects.equals(url.resolve("/"), apiRoot.resolve("/"))) {
        return url;
      }
    }
    throw new ChannelException(new Failure.Rejected(), "the file is not stored at " + platform);
  }
}
