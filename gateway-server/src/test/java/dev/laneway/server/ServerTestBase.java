package dev.laneway.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs a real server on a free loopback port, with small limits and a manual clock. */
abstract class ServerTestBase {
  static final String TOKEN = "a-token-too-long-for-anyone-to-guess";
  static final Function<String, CompletableFuture<?>> NO_CANCELLATION =
      _ -> CompletableFuture.allOf();
  static final ServerLimits SMALL_LIMITS =
      new ServerLimits(
          200_000,
          4096,
          1000,
          4,
          2,
          8,
          1 << 20,
          8 << 20,
          Duration.ofSeconds(30),
          Duration.ofSeconds(30));

  final InMemoryChannelState state = new InMemoryChannelState();
  final List<Duration> sleepDurations = new CopyOnWriteArrayList<>();
  final HttpClient httpClient = HttpClient.newHttpClient();
  volatile Instant now = Instant.parse("2026-01-01T00:00:00Z");
  GatewayServer server;

  final Time time =
      new Time() {
        @Override
        public Instant instant() {
          return now;
        }

        @Override
        public void sleep(Duration duration) {
          sleepDurations.add(duration);
        }
      };

  static GatewayConfig createConfig(
      GatewayConfig.Bind bind, GatewayConfig.Auth auth, URI publicUrl) {
    return new GatewayConfig(
        GatewayConfig.Mode.LOCAL,
        0,
        bind,
        null,
        auth,
        publicUrl,
        List.of(),
        new GatewayConfig.ControlUi(List.of()),
        GatewayConfig.Http.DISABLED);
  }

  static GatewayConfig createConfig(GatewayConfig.Auth auth) {
    return createConfig(GatewayConfig.Bind.LOOPBACK, auth, null);
  }

  static GatewayConfig createDefaultConfig() {
    return createConfig(new GatewayConfig.Auth(null, null, null));
  }

  @BeforeEach
  void startServer() throws ListenException {
    restartServer(createDefaultConfig(), SMALL_LIMITS);
  }

  void restartServer(GatewayConfig config, ServerLimits limits) throws ListenException {
    if (server != null) {
      server.close();
    }
    server =
        new GatewayServer(
            config, () -> new Secret(TOKEN), state, time, "1.0", NO_CANCELLATION, limits);
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.close();
    httpClient.shutdownNow();
  }

  TestWebSocketClient openClient() throws Exception {
    return new TestWebSocketClient(httpClient, server.getPort());
  }

  TestWebSocketClient openAuthenticatedClient(String token) throws Exception {
    TestWebSocketClient client = openClient();
    assertThat(client.connect(Map.of("token", token)).at("/payload/type").asText())
        .isEqualTo("hello-ok");
    return client;
  }

  String inviteGuest(String name) throws Exception {
    return extractSecret(
        openAuthenticatedClient(TOKEN)
            .callMethod("invites.create", Map.of("name", name))
            .at("/payload/url")
            .asText());
  }

  static String extractSecret(String link) {
    return link.substring(link.indexOf('=') + 1);
  }

  Socket openSocket() throws IOException {
    var socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), server.getPort());
    socket.setSoTimeout(10_000);
    return socket;
  }

  /** Sends a request over a plain socket, which allows headers that an HTTP client restricts. */
  String sendRawRequest(String requestLine, String body, String... headers) throws IOException {
    try (Socket socket = openSocket()) {
      socket
          .getOutputStream()
          .write(
              (requestLine
                      + " HTTP/1.1\r\nConnection: close\r\nContent-Length: "
                      + body.length()
                      + "\r\n"
                      + String.join("\r\n", headers)
                      + "\r\n\r\n"
                      + body)
                  .getBytes(StandardCharsets.UTF_8));
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
