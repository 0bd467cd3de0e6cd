package dev.laneway.whatsapp;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.plugin.server.WebRequest;
import dev.laneway.plugin.server.WebResponse;
import dev.laneway.support.Signatures;
import dev.laneway.support.Webhooks;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Handles Meta's two webhook requests: URL verification and signed notifications. */
final class WebhookHandler {
  private static final Logger log = LoggerFactory.getLogger(WebhookHandler.class);

  private final WhatsAppConfig config;
  private final NotificationHandler notificationHandler;
  private final AtomicBoolean signatureWarningLogged = new AtomicBoolean();

  WebhookHandler(WhatsAppConfig config, NotificationHandler notificationHandler) {
    this.config = config;
    this.notificationHandler = notificationHandler;
  }

  CompletableFuture<WebResponse> handleVerification(WebRequest request) {
    Map<String, String> query = request.query();
    boolean tokenMatches =
        "subscribe".equals(query.get("hub.mode"))
            && Signatures.matches(config.verifyToken().value(), query.get("hub.verify_token"));
    return completedFuture(
        tokenMatches
            ? WebResponse.text(200, query.getOrDefault("hub.challenge", ""))
            : WebResponse.text(403, "the verify token is wrong"));
  }

  CompletableFuture<WebResponse> handleNotification(WebRequest request) {
    String signature = request.headers().get("x-hub-signature-256");
    if (!Signatures.matches(
        "sha256=" + Signatures.hmacSha256(config.appSecret(), request.body()), signature)) {
      // Logged once, because anyone can send such requests. It is the only sign of a wrong
      // appSecret.
      if (signature != null && signatureWarningLogged.compareAndSet(false, true)) {
        log.warn("Rejected a webhook with an invalid signature. If Meta sent it, check appSecret.");
      }
      return completedFuture(WebResponse.text(401, "the signature is wrong"));
    }
    return notificationHandler.isNearlyFull()
        ? completedFuture(Webhooks.LATER)
        : Webhooks.storeJson(request.body(), notificationHandler::handleNotification);
  }
}
