package dev.laneway.slack;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.gson.JsonParser;
import com.slack.api.bolt.AppConfig;
import com.slack.api.bolt.request.Request;
import com.slack.api.bolt.request.RequestHeaders;
import com.slack.api.bolt.request.builtin.UrlVerificationRequest;
import com.slack.api.bolt.util.SlackRequestParser;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.support.Signatures;
import dev.laneway.support.Webhooks;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives events and slash commands over HTTP, and responds with 200 only after they are stored.
 */
final class SlackEventsRoute implements Endpoints.Route {
  private static final Logger log = LoggerFactory.getLogger(SlackEventsRoute.class);
  private static final Duration MAX_REQUEST_AGE = Duration.ofMinutes(5);

  private final Secret signingSecret;
  private final InstantSource clock;
  private final SlackRequestParser parser;
  private final Supplier<@Nullable SlackEventHandler> eventHandler;

  /**
   * Creates a route.
   *
   * @param eventHandler returns null until the channel is connected; events then get a 503 response
   */
  SlackEventsRoute(
      Secret signingSecret,
      AppConfig boltConfig,
      InstantSource clock,
      Supplier<@Nullable SlackEventHandler> eventHandler) {
    this.signingSecret = signingSecret;
    this.clock = clock;
    this.eventHandler = eventHandler;
    this.parser = new SlackRequestParser(boltConfig);
  }

  @Override
  public CompletableFuture<WebResponse> handle(WebRequest request) {
    if (!hasValidSignature(request)) {
      return completedFuture(WebResponse.text(401, "invalid or expired signature"));
    }
    String body = new String(request.body(), StandardCharsets.UTF_8);
    try {
      Request<?> parsed =
          parser.parse(
              SlackRequestParser.HttpRequest.builder()
                  .requestUri(request.path())
                  .requestBody(body)
                  .headers(new RequestHeaders(Map.of()))
                  .build());
      if (parsed == null) {
        // A request type that Bolt does not recognize is acknowledged if it is valid JSON.
        var _ = JsonParser.parseString(body);
      }
      if (parsed instanceof UrlVerificationRequest verification) {
        return completedFuture(WebResponse.text(200, verification.getChallenge()));
      }
      SlackEventHandler handler = eventHandler.get();
      if (handler == null || handler.isNearlyFull()) {
        return completedFuture(Webhooks.LATER);
      }
      return Webhooks.acknowledge(handler.handleRequest(parsed));
    } catch (RuntimeException e) {
      log.warn("Rejected an unparsable Slack request", e);
      return completedFuture(WebResponse.text(400, "the body is not a Slack event or command"));
    }
  }

  /**
   * Verifies the timestamp and signature. The SDK's verifier accepts future timestamps and does not
   * compare in constant time.
   */
  private boolean hasValidSignature(WebRequest request) {
    String timestamp = request.headers().getOrDefault("x-slack-request-timestamp", "");
    if (!timestamp.matches("\\d{1,12}")) {
      return false;
    }
    Duration age =
        Duration.between(Instant.ofEpochSecond(Long.parseLong(timestamp)), clock.instant());
    byte[] signaturePrefix = ("v0:" + timestamp + ":").getBytes(StandardCharsets.UTF_8);
    return age.abs().compareTo(MAX_REQUEST_AGE) <= 0
        && Signatures.matches(
            "v0=" + Signatures.hmacSha256(signingSecret, signaturePrefix, request.body()),
            request.headers().get("x-slack-signature"));
  }
}
