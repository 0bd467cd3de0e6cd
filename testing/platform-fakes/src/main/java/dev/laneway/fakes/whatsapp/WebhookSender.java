package dev.laneway.fakes.whatsapp;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import dev.laneway.fakes.WebhookTarget;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Posts signed notifications, and retains each until the target responds with 200. */
public final class WebhookSender {
  private record PendingNotification(String body, CompletableFuture<Void> acknowledged) {}

  private final Set<PendingNotification> pending =
      Collections.synchronizedSet(new LinkedHashSet<>());
  private volatile @Nullable WebhookTarget target;

  WebhookSender() {}

  /** Sets the target and posts the pending notifications to it. */
  public void attachTarget(WebhookTarget target) {
    this.target = target;
    retryPending();
  }

  /** Reposts all unacknowledged notifications. */
  public void retryPending() {
    List.copyOf(pending).forEach(this::attemptDelivery);
  }

  /** Posts a change's {@code value}. The future completes when the target acknowledges it. */
  public CompletableFuture<Void> sendNotification(ObjectNode value) {
    PendingNotification notification =
        new PendingNotification(encodeBody(value), new CompletableFuture<>());
    pending.add(notification);
    attemptDelivery(notification);
    return notification.acknowledged();
  }

  /** Returns the headers with which Meta would send the body. */
  public static Map<String, String> createSignedHeaders(String appSecret, String body) {
    return Map.of(
        "content-type",
        "application/json",
        "x-hub-signature-256",
        "sha256=" + WebhookTarget.sign(appSecret, body));
  }

  /** Meta escapes non-ASCII characters, so the signature is valid only for the raw bytes. */
  private static String encodeBody(ObjectNode value) {
    if (!value.has("metadata")) {
      value.putObject("metadata").put("phone_number_id", FakeWhatsApp.PHONE_NUMBER_ID);
    }
    ObjectNode body = Json.createObject().put("object", "whatsapp_business_account");
    body.putArray("entry")
        .addObject()
        .putArray("changes")
        .addObject()
        .put("field", "messages")
        .set("value", value.put("messaging_product", "whatsapp"));
    return body.toString()
        .chars()
        .mapToObj(c -> c < 128 ? Character.toString(c) : "\\u%04x".formatted(c))
        .collect(joining());
  }

  private void attemptDelivery(PendingNotification notification) {
    WebhookTarget currentTarget = target;
    if (currentTarget == null) {
      return;
    }
    String body = notification.body();
    currentTarget
        .post(
            createSignedHeaders(FakeWhatsApp.APP_SECRET, body),
            body.getBytes(StandardCharsets.UTF_8))
        .thenAccept(status -> {
          if (status == 200) {
            pending.remove(notification);
            notification.acknowledged().complete(null);
          }
        });
  }
}
