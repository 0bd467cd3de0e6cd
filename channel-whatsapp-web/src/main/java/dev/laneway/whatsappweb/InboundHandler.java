package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.support.intake.OrderedIntake;
import dev.laneway.support.intake.Step;
import java.util.concurrent.CompletableFuture;

/** Submits received messages, edits and deletions to the inbox, in the order of each chat. */
final class InboundHandler {
  private final Inbox inbox;
  private final OrderedIntake intake;
  private final MessageMapper mapper;
  private final MessageCache cache;

  InboundHandler(Inbox inbox, OrderedIntake intake, MessageMapper mapper, MessageCache cache) {
    this.inbox = inbox;
    this.intake = intake;
    this.mapper = mapper;
    this.cache = cache;
  }

  /** Returns a future that completes when {@code event} is stored or needs no storing. */
  CompletableFuture<?> handleMessage(JsonNode event) {
    MessageKey key = MessageKey.fromJson(event.path("key")).orElse(null);
    if (key == null) {
      return CompletableFuture.allOf();
    }
    JsonNode message = MessageContent.unwrapMessage(event.path("message"));
    if (message.has("protocolMessage")) {
      return intake.submit(
          key.chat().toString(), createChangeStep(event, key, message.path("protocolMessage")));
    }
    MessageContent content = MessageContent.parseMessage(message).orElse(null);
    if (content == null || isSecondRendition(event.path("message"))) {
      return CompletableFuture.allOf();
    }
    cache.putExpiration(key.chat(), content.contextInfo().path("expiration").asInt());
    return cache.storeOnce(
        key,
        event.path("message"),
        () ->
            intake.submit(
                key.chat().toString(),
                () -> inbox.receive(mapper.mapMessage(event, key, content))));
  }

  /** An HD photo or video is sent a second time, in its higher resolution. */
  private static boolean isSecondRendition(JsonNode message) {
    return message
        .at("/messageContextInfo/messageAssociation/associationType")
        .asText()
        .endsWith("_DUAL_UPLOAD");
  }

  private Step createChangeStep(JsonNode event, MessageKey key, JsonNode change) {
    String chat = key.chat().toString();
    String targetId = key.withId(change.at("/key/id").asText()).toMessageId();
    return switch (change.path("type").asText()) {
      case "REVOKE" -> () -> inbox.delete(chat, targetId);
      case "MESSAGE_EDIT" ->
          MessageContent.parseMessage(change.path("editedMessage"))
              .map(content -> MessageMapper.stripLeadingMention(event, content.text()))
              .<Step>map(text -> () -> inbox.edit(chat, targetId, text))
              .orElse(Step.NOTHING);
      default -> Step.NOTHING;
    };
  }
}
