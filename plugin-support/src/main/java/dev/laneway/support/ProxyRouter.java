package dev.laneway.support;

import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.network.ProxyServer;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import okhttp3.Credentials;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Selects an OkHttp client's proxy, authenticates to it, and identifies it in its errors. */
final class ProxyRouter extends ProxySelector {
  private static final String AUTHORIZATION_HEADER = "Proxy-Authorization";
  private static final int PROXY_AUTHENTICATION_REQUIRED = 407;

  /** OkHttp reports a rejected CONNECT request as a plain IOException with this prefix. */
  private static final String TUNNEL_REJECTED_PREFIX = "Unexpected response code for CONNECT";

  private final NetworkSettings network;

  private ProxyRouter(NetworkSettings network) {
    this.network = network;
  }

  static void configureClient(OkHttpClient.Builder builder, NetworkSettings network) {
    var router = new ProxyRouter(network);
    builder
        .proxySelector(router)
        .proxyAuthenticator((_, challenge) -> router.answerChallenge(challenge))
        .addInterceptor(router::describeProxyFailure)
        .addNetworkInterceptor(router::authorizeCleartextRequest);
  }

  @Override
  public List<Proxy> select(URI url) {
    return List.of(
        network
            .findProxy(url)
            .map(proxy ->
                new Proxy(
                    Proxy.Type.HTTP,
                    InetSocketAddress.createUnresolved(proxy.host(), proxy.port())))
            .orElse(Proxy.NO_PROXY));
  }

  @Override
  public void connectFailed(URI url, SocketAddress address, IOException error) {
    // There is no other proxy to try, and a direct connection would bypass the configuration.
  }

  private Optional<ProxyServer> findProxy(Request request) {
    return network.findProxy(request.url().uri());
  }

  private Request addCredentials(Request request) {
    return findProxy(request)
        .filter(ProxyServer::hasCredentials)
        .map(proxy ->
            Credentials.basic(proxy.username(), proxy.password().value(), StandardCharsets.UTF_8))
        .map(credentials -> request.newBuilder().header(AUTHORIZATION_HEADER, credentials).build())
        .orElse(request);
  }

  /** An HTTPS request is tunnelled, so the origin server would receive its headers. */
  private Response authorizeCleartextRequest(Interceptor.Chain chain) throws IOException {
    Request request = chain.request();
    return chain.proceed(request.isHttps() ? request : addCredentials(request));
  }

  /**
   * Authorizes the requests that network interceptors do not see: CONNECT, for which OkHttp
   * synthesizes a challenge in advance, and a cleartext WebSocket handshake.
   */
  private @Nullable Request answerChallenge(Response challenge) throws ConnectException {
    Request request = challenge.request();
    boolean isTunnel = request.method().equals("CONNECT");
    if (isTunnel
        && challenge.challenges().stream()
            .anyMatch(offered -> offered.scheme().equals("OkHttp-Preemptive"))) {
      return addCredentials(request);
    }
    if (!request.isHttps()
        && request.header("Upgrade") != null
        && request.header(AUTHORIZATION_HEADER) == null) {
      return addCredentials(request);
    }
    challenge.body().close();
    throw new ConnectException(
        "HTTP %d; put a valid username and password for Basic authentication in its URL"
            .formatted(PROXY_AUTHENTICATION_REQUIRED));
  }

  /** Reports a request that never passed the proxy as a {@link ConnectException}. */
  private Response describeProxyFailure(Interceptor.Chain chain) throws IOException {
    try {
      return chain.proceed(chain.request());
    } catch (IOException e) {
      ProxyServer proxy = findProxy(chain.request()).orElse(null);
      boolean isProxyFailure =
          (NetworkFailures.isConnectFailure(e) && !(e instanceof SSLException))
              || String.valueOf(e.getMessage()).startsWith(TUNNEL_REJECTED_PREFIX);
      if (proxy == null || !isProxyFailure) {
        throw e;
      }
      var failure = new ConnectException("the proxy " + proxy + " failed: " + e.getMessage());
      failure.addSuppressed(e);
      throw failure;
    }
  }
}
