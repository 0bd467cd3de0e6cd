package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.server.Endpoints.Access;
import dev.laneway.plugin.server.WebResponse;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class HttpTest extends ServerTestBase {
  private static final String LOCAL_HOST_HEADER = "Host: localhost:1";

  private Registration registerEchoRoute(String method, String path, Access access) {
    return server.route(
        method,
        path,
        access,
        request ->
            completedFuture(
                WebResponse.text(
                    200,
                    request.path()
                        + request.query()
                        + new String(request.body(), StandardCharsets.UTF_8))));
  }

  @Test
  void route_wildcard_matchesUntilUnregistered() throws Exception {
    Registration registration = registerEchoRoute("GET", "/a/*", Access.PAGE);
    assertThatThrownBy(() -> registerEchoRoute("GET", "/a/*", Access.PAGE))
        .isInstanceOf(IllegalStateException.class);
    assertThat(sendRawRequest("GET /a/b/c?q=%C3%A9", "", LOCAL_HOST_HEADER))
        .contains(" 200 ", "nosniff")
        .endsWith("/a/b/c{q=é}");
    assertThat(sendRawRequest("HEAD /a/b", "", LOCAL_HOST_HEADER))
        .contains(" 200 ")
        .endsWith("\r\n\r\n");
    assertThat(sendRawRequest("GET /ab", "", LOCAL_HOST_HEADER)).contains(" 404 ");
    assertThat(sendRawRequest("GET /a/%zz", "", LOCAL_HOST_HEADER)).contains(" 400 ");
    registration.close();
    assertThat(sendRawRequest("GET /a/b", "", LOCAL_HOST_HEADER)).contains(" 404 ");
  }

  @Test
  void route_streamedBody_sendsEachWriteAsChunk() throws Exception {
    server.route(
        "GET",
        "/stream",
        Access.PAGE,
        _ ->
            completedFuture(
                new WebResponse(
                    200,
                    Map.of(),
                    new byte[0],
                    output -> {
                      output.write("one".getBytes(StandardCharsets.UTF_8));
                      output.write('2');
                    })));

    assertThat(sendRawRequest("GET /stream", "", LOCAL_HOST_HEADER))
        .contains("transfer-encoding: chunked")
        .doesNotContain("content-length")
        .endsWith("3\r\none\r\n1\r\n2\r\n0\r\n\r\n");
  }

  @Test
  void request_foreignHostOrOrigin_reachesOnlyWebhooks() throws Exception {
    registerEchoRoute("GET", "/", Access.PAGE);
    registerEchoRoute("POST", "/hook", Access.WEBHOOK);
    assertThat(sendRawRequest("GET /", "", "Host: rebound.example", "X-Forwarded-Host: localhost"))
        .contains(" 403 ", "allowedHosts");
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER, "Origin: http://localhost:2"))
        .contains(" 403 ", "allowedOrigins");
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER, "Upgrade: websocket", "Origin: null"))
        .contains(" 403 ");
    assertThat(
            sendRawRequest(
                "GET /",
                "",
                "Host: rebound.example",
                "Upgrade: websocket",
                "Origin: http://rebound.example"))
        .contains(" 403 ");
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER, "Origin: http://localhost:1"))
        .contains(" 200 ");
    assertThat(sendRawRequest("GET /", "", "Host: [::1]:1")).contains(" 200 ");
    assertThat(sendRawRequest("POST /hook", "body", "Host: tunnel.example"))
        .endsWith("/hook{}body");
  }

  @Test
  void publicUrl_configured_allowsHostAndPrefixesLinks() throws Exception {
    restartServer(
        createConfig(
            GatewayConfig.Bind.LOOPBACK,
            new GatewayConfig.Auth(null, null, null),
            URI.create("https://Chat.example:443/")),
        SMALL_LIMITS);
    registerEchoRoute("GET", "/", Access.PAGE);
    assertThat(sendRawRequest("GET /", "", "Host: chat.example")).contains(" 200 ");
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER, "Origin: https://chat.example"))
        .contains(" 200 ");
    assertThat(server.createOperatorLink()).startsWith("https://chat.example/#code=");
  }

  @Test
  void protectedRoute_fromLoopback_requiresBearerToken() throws Exception {
    registerEchoRoute("GET", "/metrics", Access.READER);
    assertThat(sendRawRequest("GET /metrics", "", LOCAL_HOST_HEADER)).contains(" 401 ");
    assertThat(sendRawRequest("GET /metrics", "", LOCAL_HOST_HEADER, "X-Forwarded-For: 127.0.0.1"))
        .contains(" 401 ");
    assertThat(
            sendRawRequest(
                "GET /metrics",
                "",
                LOCAL_HOST_HEADER,
                "Authorization: Bearer " + inviteGuest("Ada")))
        .contains(" 403 ");
    assertThat(
            sendRawRequest("GET /metrics", "", LOCAL_HOST_HEADER, "Authorization: bearer " + TOKEN))
        .contains(" 200 ");
  }

  @Test
  void authDisabled_remoteOrProxiedAccess_isRejected() throws Exception {
    var disabledAuth = new GatewayConfig.Auth(GatewayConfig.AuthMode.NONE, null, null);
    assertThatThrownBy(() -> createConfig(GatewayConfig.Bind.LAN, disabledAuth, null))
        .hasMessageContaining("auth.mode none");
    restartServer(createConfig(disabledAuth), SMALL_LIMITS);
    registerEchoRoute("GET", "/", Access.ADMIN);
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER)).contains(" 200 ");
    assertThat(sendRawRequest("GET /", "", LOCAL_HOST_HEADER, "X-Forwarded-For: 192.0.2.1"))
        .contains(" 403 ", "proxy");
  }

  @Test
  void request_oversizedBodyOrFailingRoute_returnsErrorStatus() throws Exception {
    server.route(
        "POST",
        "/hook",
        Access.WEBHOOK,
        _ -> {
          throw new IllegalStateException("sk-123");
        });
    assertThat(sendRawRequest("POST /hook", "x".repeat(1001), LOCAL_HOST_HEADER))
        .contains(" 413 ", "1000 bytes");
    assertThat(sendRawRequest("POST /hook", "", LOCAL_HOST_HEADER))
        .contains(" 500 ")
        .doesNotContain("sk-123");
  }
}
