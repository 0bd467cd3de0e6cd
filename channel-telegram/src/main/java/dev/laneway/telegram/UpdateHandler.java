package dev.laneway.telegram;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Dispatches each update to the inbox as a message, an edit, a button press or a chat migration.
 */
final class UpdateHandler {
  private static final String CALLBACK_QUERY = "callback_query";

  /**
   * Sent with every request, because Telegram otherwise applies the most recently requested list.
   */
  static final List<String> ALLOWED_UPDATES =
      List.of("message", "edited_message", "channel_post", "edited_channel_post", CALLBACK_QUERY);

  private final BotMentionParser mentionParser;
  private final MessageIdCodec messageIds;
  private final Inbox inbox;
  private final Consumer<String> onPressStored;

  /**
   * Creates a handler.
   *
   * @param onPressStored receives the id of each stored callback query; it must not block
   */
  UpdateHandler(
      BotMentionParser mentionParser,
      MessageIdCodec messageIds,
      Inbox inbox,
      Consumer<String> onPressStored) {
    this.onPressStored = onPressStored;
    this.mentionParser = mentionParser;
    this.messageIds = messageIds;
    this.inbox = inbox;
  }

  static String getChatId(JsonNode update) {
    return getMessage(update).path("chat").path("id").asText();
  }

  /** Returns true if {@code update} is the first message of a group under its new chat id. */
  static boolean startsMigratedChat(JsonNode update) {
    return getMessage(update).has("migrate_from_chat_id");
  }

  private static JsonNode getMessage(JsonNode update) {
    if (update.has(CALLBACK_QUERY)) {
      return update.path(CALLBACK_QUERY).path("message");
    }
    return update.path(ALLOWED_UPDATES.stream().filter(update::has).findFirst().orElse("message"));
  }

  /**
   * Returns the ids of the updates in {@code batch} that are a comment on a forward. Clients send
   * the comment first, as a separate message.
   */
  static Set<Long> findForwardComments(JsonNode batch) {
    Set<Long> comments = new HashSet<>();
    Map<List<String>, JsonNode> previousBySender = new HashMap<>();
    for (JsonNode update : batch) {
      JsonNode message = update.path("message");
      JsonNode previous =
          previousBySender.put(List.of(getChatId(update), message.at("/from/id").asText()), update);
      if (previous != null
          && message.has("forward_origin")
          && message.path("date").asLong() - previous.at("/message/date").asLong() <= 1) {
        comments.add(previous.path("update_id").asLong());
      }
    }
    return comments;
  }

  /** Returns a future that completes when {@code update} is stored and may be confirmed. */
  CompletableFuture<?> storeUpdate(JsonNode update) {
    return storeUpdate(update, false);
  }

  CompletableFuture<?> storeUpdate(JsonNode update, boolean isForwardComment) {
    JsonNode message = getMessage(update);
    String chat = getChatId(update);
    if (update.has(CALLBACK_QUERY)) {
      return new TelegramMessageMapper(message, mentionParser)
          .toButtonPress(update.path(CALLBACK_QUERY))
          .map(press ->
              inbox.receive(press.toMessage()).thenRun(() -> onPressStored.accept(press.id())))
          .orElse(completedFuture(null));
    }
    if (message.has("migrate_to_chat_id")) {
      return inbox.chatMoved(chat, message.path("migrate_to_chat_id").asText());
    }
    if (startsMigratedChat(update)) {
      return inbox.chatMoved(message.path("migrate_from_chat_id").asText(), chat);
    }
    Optional<InboundMessage> inbound =
        new TelegramMessageMapper(message, mentionParser).toInboundMessage(messageIds);
    if (inbound.isEmpty()) {
      return completedFuture(null);
    }
    return update.has("edited_message") || update.has("edited_channel_post")
        ? inbox.edit(chat, inbound.get().id(), inbound.get().text())
        : inbox.receive(
            isForwardComment
                ? inbound.get().withAlbum(TelegramMessageMapper.getForwardAlbum(message))
                : inbound.get());
  }
}
