package dev.laneway.whatsapp;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.InboundMessage.Quote;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.intake.OrderedIntake;
import dev.laneway.support.intake.PlatformTimestamps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Submits the messages and delivery failures of a webhook body to the inbox, in order per sender.
 */
final class NotificationHandler implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(NotificationHandler.class);

  private final String phoneNumberId;
  private final ChannelContext context;
  private final OrderedIntake inboundExecutor;

  NotificationHandler(String phoneNumberId, ChannelContext context) {
    this.phoneNumberId = phoneNumberId;
    this.context = context;
    this.inboundExecutor = new OrderedIntake(context.time());
  }

  /** Returns a future that completes when everything in {@code body} is stored. */
  CompletableFuture<Void> handleNotification(JsonNode body) {
    List<CompletableFuture<?>> storeFutures = new ArrayList<>();
    for (JsonNode entry : body.path("entry")) {
      for (JsonNode change : entry.path("changes")) {
        JsonNode value = change.path("value");
        if (change.path("field").asText().equals("messages") && isForThisNumber(value)) {
          value
              .path("messages")
              .forEach(message -> storeFutures.add(submitMessage(value, message)));
          value.path("statuses").forEach(status -> storeFutures.add(submitStatus(status)));
        }
      }
    }
    return CompletableFuture.allOf(storeFutures.toArray(CompletableFuture<?>[]::new));
  }

  boolean isNearlyFull() {
    return inboundExecutor.isNearlyFull();
  }

  private boolean isForThisNumber(JsonNode value) {
    String targetNumberId = value.at("/metadata/phone_number_id").asText();
    if (!targetNumberId.equals(phoneNumberId)) {
      log.warn(
          "Ignored a webhook for phone number id {}; this account has {}",
          targetNumberId,
          phoneNumberId);
    }
    return targetNumberId.equals(phoneNumberId);
  }

  private CompletableFuture<?> submitStatus(JsonNode status) {
    if (!status.path("status").asText().equals("failed")) {
      return completedFuture(true);
    }
    String id = status.path("id").asText();
    String reason = GraphErrors.describeError(status.at("/errors/0"));
    return inboundExecutor.submit(id, () -> context.inbox().deliveryFailed(id, reason));
  }

  private CompletableFuture<?> submitMessage(JsonNode value, JsonNode message) {
    String userId = message.path("from_user_id").asText("");
    String phone = message.path("from").asText("");
    WhatsAppContent content = WhatsAppContent.of(message).orElse(null);
    // Group messages are ignored: treated as direct, they would enter the sender's private session.
    if (content == null || message.has("group_id") || (userId + phone).isEmpty()) {
      log.debug("Ignored a message of type {}", message.path("type").asText());
      return completedFuture(true);
    }
    return inboundExecutor.submit(
        userId.isEmpty() ? phone : userId,
        () ->
            receiveMessage(message, content, userId, phone, findProfileName(value, userId, phone)));
  }

  /**
   * The sender id is the phone number, which allowlists use, or else the user id. A privacy setting
   * can hide or reveal the number, so the id of an admitted sender is stored and reused.
   */
  private CompletableFuture<?> receiveMessage(
      JsonNode message,
      WhatsAppContent content,
      String userId,
      String phone,
      Optional<String> name) {
    String key = "user/" + phoneNumberId + "/" + userId;
    Optional<String> storedSenderId =
        userId.isEmpty() ? Optional.of(phone) : context.state().get(key);
    String senderId = storedSenderId.orElse(phone.isEmpty() ? userId : phone);
    Sender sender = Sender.person(senderId, name.orElse(senderId));
    String id = message.path("id").asText();
    String originalId = message.at("/context/id").asText();
    boolean forwarded =
        message.at("/context/forwarded").asBoolean()
            || message.at("/context/frequently_forwarded").asBoolean();
    Address address = Address.of(senderId);
    var conversation = new Conversation.Direct(null);
    InboundMessage inbound =
        InteractiveMessages.findButtonId(message)
            .map(buttonId ->
                new ButtonPress(id, address, conversation, sender, buttonId).toMessage())
            .orElseGet(() ->
                new InboundMessage(
                    id,
                    address,
                    conversation,
                    sender,
                    forwarded ? "[Forwarded] " + content.text() : content.text(),
                    true,
                    originalId.isEmpty() ? null : createQuote(originalId),
                    content.attachments(),
                    forwarded ? "forward:" + id : null));
    return context
        .inbox()
        .receive(
            inbound.withSentAt(
                PlatformTimestamps.parseEpochSeconds(message.path("timestamp").asText())))
        .thenCompose(receipt ->
            storedSenderId.isPresent() || receipt instanceof Receipt.TurnedAway
                ? CompletableFuture.allOf()
                : context.state().put(key, senderId));
  }

  private static Optional<String> findProfileName(JsonNode value, String userId, String phone) {
    String field = userId.isEmpty() ? "wa_id" : "user_id";
    return value
        .path("contacts")
        .valueStream()
        .filter(contact -> contact.path(field).asText().equals(userId.isEmpty() ? phone : userId))
        .map(contact -> contact.at("/profile/name").asText())
        .filter(name -> !name.isBlank())
        .findFirst();
  }

  /** A reply carries only the id of its original, which the gateway looks up. */
  private static Quote createQuote(String originalId) {
    return new Quote(
        Sender.person("unknown", "unknown"),
        false,
        "[The original message and its attachments are not available.]",
        List.of(),
        originalId);
  }

  @Override
  public void close() {
    inboundExecutor.close();
  }
}
