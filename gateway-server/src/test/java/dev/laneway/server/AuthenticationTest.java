package dev.laneway.server;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Scope;
import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class AuthenticationTest extends ServerTestBase {
  private static String getErrorCode(JsonNode response) {
    return response.at("/error/details/code").asText();
  }

  @Test
  void connect_wrongOrMissingToken_isRejectedAndClosed() throws Exception {
    TestWebSocketClient client = openClient();
    assertThat(getErrorCode(client.connect(Map.of("token", "wrong"))))
        .isEqualTo("AUTH_TOKEN_MISMATCH");
    assertThat(client.awaitCloseStatus()).startsWith("1008");
    assertThat(getErrorCode(openClient().connect(Map.of()))).isEqualTo("AUTH_TOKEN_MISSING");
  }

  @Test
  void callMethod_beforeHandshake_isRejected() throws Exception {
    TestWebSocketClient client = openClient();
    assertThat(client.callMethod("auth.link", Map.of()).at("/error/message").asText())
        .contains("send connect");
    assertThat(client.awaitCloseStatus()).startsWith("1008");
  }

  @Test
  void connect_unsupportedProtocol_isRejected() throws Exception {
    assertThat(getErrorCode(openClient().connect(Map.of("token", TOKEN), Map.of("maxProtocol", 3))))
        .isEqualTo("PROTOCOL_MISMATCH");
  }

  @Test
  void connect_readScope_grantsOnlyReadMethods() throws Exception {
    server.method("write", Scope.WRITE_OWN, NoParams.class, (_, _) -> completedFuture(Map.of()));
    TestWebSocketClient reader = openClient();
    reader.connect(Map.of("token", TOKEN), Map.of("scopes", List.of("operator.read")));
    assertThat(reader.callMethod("health", Map.of()).at("/payload/ok").asBoolean()).isTrue();
    assertThat(reader.callMethod("write", Map.of()).at("/error/message").asText())
        .isEqualTo("missing scope: operator.write");
    assertThat(reader.callMethod("auth.link", Map.of()).at("/error/code").asText())
        .isEqualTo("FORBIDDEN");
  }

  @Test
  void loginLink_isSingleUseAndLoginLastsUntilTokenChanges() throws Exception {
    String code = extractSecret(server.createOperatorLink());
    String browserToken =
        openClient().connect(Map.of("code", code)).at("/payload/auth/deviceToken").asText();
    assertThat(getErrorCode(openClient().connect(Map.of("code", code))))
        .isEqualTo("AUTH_LINK_INVALID");
    assertThat(state.rows.toString()).doesNotContain(browserToken, TOKEN);

    restartServer(createDefaultConfig(), SMALL_LIMITS);
    assertThat(
            openAuthenticatedClient(browserToken)
                .callMethod("invites.list", Map.of())
                .path("ok")
                .asBoolean())
        .isTrue();

    restartServer(
        createConfig(new GatewayConfig.Auth(null, new Secret("another"), null)), SMALL_LIMITS);
    assertThat(getErrorCode(openClient().connect(Map.of("token", browserToken))))
        .isEqualTo("AUTH_TOKEN_MISMATCH");
  }

  @Test
  void connect_expiredCodeOrLogin_isRejected() throws Exception {
    String browserToken =
        openClient()
            .connect(Map.of("code", extractSecret(server.createOperatorLink())))
            .at("/payload/auth/deviceToken")
            .asText();
    String code = extractSecret(server.createOperatorLink());
    now = now.plus(Duration.ofHours(1));
    assertThat(getErrorCode(openClient().connect(Map.of("code", code))))
        .isEqualTo("AUTH_LINK_INVALID");
    openAuthenticatedClient(browserToken);
    now = now.plus(Duration.ofDays(90));
    assertThat(getErrorCode(openClient().connect(Map.of("token", browserToken))))
        .isEqualTo("AUTH_TOKEN_MISMATCH");
  }

  @Test
  void logout_revokesBrowserToken() throws Exception {
    TestWebSocketClient browser = openClient();
    String browserToken =
        browser
            .connect(Map.of("password", TOKEN, "remember", true))
            .at("/payload/auth/deviceToken")
            .asText();
    assertThat(browser.callMethod("auth.logout", Map.of()).path("ok").asBoolean()).isTrue();
    assertThat(browser.awaitCloseStatus()).contains("revoked");
    assertThat(state.rows).isEmpty();
    assertThat(getErrorCode(openClient().connect(Map.of("token", browserToken))))
        .isEqualTo("AUTH_TOKEN_MISMATCH");
  }

  @Test
  void invitation_grantsGuestScopesUntilRevoked() throws Exception {
    server.method("everything", Scope.READ, NoParams.class, (_, _) -> completedFuture(Map.of()));
    String secret = inviteGuest("Ada");
    assertThat(state.rows.toString()).contains("Ada").doesNotContain(secret);
    TestWebSocketClient guest = openClient();
    JsonNode hello = guest.connect(Map.of("token", secret, "remember", true)).path("payload");
    assertThat(hello.at("/auth/scopes").toString()).doesNotContain("admin");
    assertThat(hello.path("auth").has("deviceToken")).isFalse();
    assertThat(hello.at("/features/methods").toString()).isEqualTo("[\"health\"]");
    assertThat(guest.callMethod("everything", Map.of()).at("/error/code").asText())
        .isEqualTo("FORBIDDEN");

    TestWebSocketClient admin = openAuthenticatedClient(TOKEN);
    assertThat(
            admin
                .callMethod("invites.create", Map.of("name", " ada "))
                .at("/error/message")
                .asText())
        .contains("already invited");
    admin.callMethod("invites.revoke", Map.of("name", "ada"));
    assertThat(guest.awaitCloseStatus()).isEqualTo("1008 the credential was revoked");
    assertThat(getErrorCode(openClient().connect(Map.of("token", secret))))
        .isEqualTo("AUTH_TOKEN_MISMATCH");
    assertThat(admin.callMethod("invites.list", Map.of()).at("/payload/invites")).isEmpty();
  }

  @Test
  void connect_repeatedFailures_throttlesAllButStrongToken() throws Exception {
    var errorCodes = new ArrayList<String>();
    for (int i = 0; i < 19; i++) {
      errorCodes.add(getErrorCode(openClient().connect(Map.of("token", "guess" + i))));
    }
    assertThat(sleepDurations)
        .extracting(Duration::toSeconds)
        .containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L);
    assertThat(errorCodes.getLast()).isEqualTo("AUTH_RATE_LIMITED");
    openAuthenticatedClient(TOKEN);
    assertThat(sleepDurations).hasSize(8);
  }

  @Test
  void connect_correctShortPassword_isThrottled() throws Exception {
    restartServer(
        createConfig(new GatewayConfig.Auth(null, null, new Secret("hunter2"))), SMALL_LIMITS);
    for (int i = 0; i < 10; i++) {
      assertThat(getErrorCode(openClient().connect(Map.of("password", "guess"))))
          .isEqualTo("AUTH_PASSWORD_MISMATCH");
    }
    assertThat(openClient().connect(Map.of("password", "hunter2")).path("ok").asBoolean()).isTrue();
    assertThat(sleepDurations).containsExactly(Duration.ofSeconds(1));
  }

  @Test
  void connect_deviceSignature_sharesIdAndRejectsReplay() throws Exception {
    KeyPair keyPair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    TestWebSocketClient first = openClient();
    TestWebSocketClient second = openClient();
    String id =
        connectAsDevice(first, keyPair, "v2", first.nonce).at("/payload/identity/id").asText();
    assertThat(id).startsWith("device-");
    assertThat(
            connectAsDevice(second, keyPair, "v3", second.nonce + "|linux|")
                .at("/payload/identity/id")
                .asText())
        .isEqualTo(id);
    assertThat(getErrorCode(connectAsDevice(openClient(), keyPair, "v2", first.nonce)))
        .isEqualTo("DEVICE_AUTH_INVALID");
  }

  private static JsonNode connectAsDevice(
      TestWebSocketClient client, KeyPair keyPair, String version, String payloadSuffix)
      throws Exception {
    byte[] rawPublicKey = Arrays.copyOfRange(keyPair.getPublic().getEncoded(), 12, 44);
    String id = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(rawPublicKey));
    var signer = Signature.getInstance("Ed25519");
    signer.initSign(keyPair.getPrivate());
    signer.update(
        String.join(
                "|",
                version,
                id,
                "tui|ui|operator",
                String.join(",", TestWebSocketClient.ALL_SCOPES),
                "7",
                TOKEN,
                payloadSuffix)
            .getBytes(StandardCharsets.UTF_8));
    var base64 = Base64.getUrlEncoder().withoutPadding();
    return client.connect(
        Map.of("token", TOKEN),
        Map.of(
            "client", Map.of("id", "tui", "mode", "ui", "platform", "Linux"),
            "device",
                Map.of(
                    "id",
                    id,
                    "publicKey",
                    base64.encodeToString(rawPublicKey),
                    "signature",
                    base64.encodeToString(signer.sign()),
                    "signedAt",
                    7)));
  }

  @Test
  void sharedStore_propagatesLinksAndRevocations() throws Exception {
    var revoked = new CompletableFuture<String>();
    try (var otherServer =
        new GatewayServer(
            createDefaultConfig(),
            () -> new Secret(TOKEN),
            state,
            time,
            "1.0",
            id -> completedFuture(revoked.complete(id)),
            SMALL_LIMITS)) {
      otherServer.start();
      String code = extractSecret(server.createOperatorLink());
      assertThat(state.rows.toString()).doesNotContain(code);
      assertThat(
              new TestWebSocketClient(httpClient, otherServer.getPort())
                  .connect(Map.of("code", code))
                  .path("ok")
                  .asBoolean())
          .isTrue();
      assertThat(getErrorCode(openClient().connect(Map.of("code", code))))
          .isEqualTo("AUTH_LINK_INVALID");

      var guest = new TestWebSocketClient(httpClient, otherServer.getPort());
      String id =
          guest.connect(Map.of("token", inviteGuest("Ada"))).at("/payload/identity/id").asText();
      openAuthenticatedClient(TOKEN).callMethod("invites.revoke", Map.of("name", "Ada"));
      assertThat(guest.awaitCloseStatus()).isEqualTo("1008 the credential was revoked");
      assertThat(revoked).succeedsWithin(Duration.ofSeconds(10)).isEqualTo(id);
    }
  }
}
