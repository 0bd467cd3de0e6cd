package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.slack.FakeSlackEvents;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class SlackHttpTest extends SlackFixture {
  private static final String EVENT =
      """
      {"type":"event_callback","event":
        {"type":"message","channel":"D1","user":"U1","ts":"1.1","text":"héllo"}}\
      """;

  @BeforeEach
  void startHttpChannel() {
    startChannel(
        new SlackPlugin().create(SlackTestConfigs.createHttpConfig(slack), gateway.context()));
    slack
        .getEvents()
        .setWebhook((headers, body) -> gateway.routes().post("/slack/events", headers, body));
  }

  @Test
  void handle_signedEventAndCommand_storesBoth() {
    assertThat(postRequest(signBody(EVENT, 0), EVENT).status()).isEqualTo(200);
    slack.invokeCommand("D1", "U1", "queue collect").getAcknowledgement().join();

    assertThat(awaitTexts(2)).containsExactly("héllo", "/queue collect");
  }

  @Test
  void handle_urlVerification_returnsChallenge() {
    String verificationRequest = "{\"type\":\"url_verification\",\"challenge\":\"abc\"}";

    assertThat(postRequest(signBody(verificationRequest, 0), verificationRequest).body())
        .asString()
        .isEqualTo("abc");
  }

  @Test
  void handle_invalidSignatureOrTimestamp_returns401() {
    assertThat(
            List.of(
                postRequest(Map.of(), EVENT),
                postRequest(signBody(EVENT, 0), EVENT.replace("U1", "U2")),
                postRequest(signBody(EVENT, -6), EVENT),
                postRequest(signBody(EVENT, 60), EVENT)))
        .allMatch(response -> response.status() == 401);
    assertThat(gateway.disk().offered()).isZero();
  }

  @Test
  void handle_duplicateRequest_storesOneMessage() {
    Map<String, String> headers = signBody(EVENT, 0);
    postRequest(headers, EVENT);
    postRequest(headers, EVENT);

    assertThat(awaitTexts(1)).hasSize(1);
  }

  @Test
  void handle_malformedBody_returns400() {
    assertThat(postRequest(signBody("{\"type\":", 0), "{\"type\":").status()).isEqualTo(400);
  }

  private Map<String, String> signBody(String body, int minutesFromNow) {
    return FakeSlackEvents.createSignatureHeaders(
        body, gateway.time().instant().plus(Duration.ofMinutes(minutesFromNow)));
  }

  private WebResponse postRequest(Map<String, String> headers, String body) {
    byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
    return gateway
        .routes()
        .call("POST", new WebRequest("/slack/events", Map.of(), headers, bytes))
        .join();
  }
}
