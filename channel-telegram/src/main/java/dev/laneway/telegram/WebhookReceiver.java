package dev.laneway.telegram;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Signatures;
import dev.laneway.support.Webhooks;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.telegram.telegrambots.meta.api.methods.updates.GetWebhookInfo;
import org.telegram.telegrambots.meta.api.methods.updates.SetWebhook;

/**
 * Receives updates by webhook and responds with 200 only after they are stored. The webhook stays
 * registered after {@link #close}, so Telegram retains and retries updates while the gateway is
 * down.
 */
final class WebhookReceiver implements UpdateSource {
  static final String REMEDIATION =
      "make channels.telegram.webhookUrl reach the gateway's port over HTTPS with a valid"
          + " certificate, or remove that key to poll instead";

  private static final Duration CHECK_INTERVAL = Duration.ofMinutes(1);

  /** Telegram retries a failing webhook more often than this, and each failure renews the error. */
  private static final Duration MAX_ERROR_AGE = Duration.ofMinutes(3);

  private final BotApiClient api;
  private final String url;
  private final String path;
  private final String secret;
  private final Endpoints endpoints;
  private final Time time;
  private volatile Registration routeRegistration = () -> {};

  /** Null until {@code getMe} has returned the username that mention parsing requires. */
  private volatile @Nullable UpdateHandler handler;

  WebhookReceiver(
      BotApiClient api, URI url, TelegramConfig config, Endpoints endpoints, Time time) {
    this.api = api;
    this.url = url.toString();
    this.path =
        requireNonNullElse(config.webhookPath(), url.getPath().isEmpty() ? "/" : url.getPath());
    Secret configuredSecret = config.webhookSecret();
    this.secret =
        configuredSecret != null
            ? configuredSecret.value()
            : Signatures.hmacSha256(config.botToken(), "webhook".getBytes(StandardCharsets.UTF_8));
    this.endpoints = endpoints;
    this.time = time;
  }

  @Override
  public void open() {
    routeRegistration =
        endpoints.route("POST", path, Endpoints.Access.WEBHOOK, this::handleRequest);
  }

  @Override
  public void receiveUpdates(UpdateHandler handler, Runnable onHealthy)
      throws BotApiException, ConnectionProblem, InterruptedException {
    this.handler = handler;
    SetWebhook registration =
        SetWebhook.builder()
            .url(url)
            .secretToken(secret)
            .allowedUpdates(UpdateHandler.ALLOWED_UPDATES)
            .build();
    api.callWithSdk(Map.of(), sdk -> sdk.executeAsync(registration));
    while (true) {
      JsonNode webhookInfo = api.callMethod(new GetWebhookInfo());
      if (!webhookInfo.path("url").asText().equals(url)) {
        throw new ConnectionProblem(
            "another client deleted or replaced the bot's webhook",
            "stop the other process that uses this token, or revoke the token with @BotFather");
      }
      Optional<String> error = findDeliveryError(webhookInfo, time.instant());
      if (error.isPresent()) {
        throw new ConnectionProblem(error.get(), REMEDIATION);
      }
      onHealthy.run();
      time.sleep(CHECK_INTERVAL);
    }
  }

  /**
   * Returns the last delivery error if it is recent and updates are pending. Telegram still reports
   * that error after delivery recovers.
   */
  static Optional<String> findDeliveryError(JsonNode webhookInfo, Instant now) {
    return webhookInfo.path("last_error_date").asLong(Long.MAX_VALUE)
                >= now.minus(MAX_ERROR_AGE).getEpochSecond()
            && webhookInfo.path("pending_update_count").asInt() > 0
            && webhookInfo.hasNonNull("last_error_message")
        ? Optional.of(
            "Telegram cannot reach the webhook: " + webhookInfo.path("last_error_message").asText())
        : Optional.empty();
  }

  private CompletableFuture<WebResponse> handleRequest(WebRequest request) {
    if (!Signatures.matches(secret, request.headers().get("x-telegram-bot-api-secret-token"))) {
      return completedFuture(WebResponse.text(401, "invalid secret token"));
    }
    UpdateHandler currentHandler = handler;
    if (currentHandler == null) {
      return completedFuture(Webhooks.LATER);
    }
    return Webhooks.storeJson(request.body(), currentHandler::storeUpdate);
  }

  @Override
  public void close() {
    routeRegistration.close();
  }
}
