package dev.laneway.fakes.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stores the bot's chats and sent messages, and validates each send, edit and deletion. */
public final class FakeTelegramChats {
  private static final int MAX_PHOTO_BYTES = 10_000_000;
  private static final int MAX_DOCUMENT_BYTES = 50_000_000;

  private final Set<Long> chatIds = new HashSet<>();
  private final Set<List<Long>> topics = new HashSet<>();
  private final Map<Long, BotApiError> errorsByChat = new HashMap<>();
  private final Map<Integer, SentTelegramMessage> sentMessages = new LinkedHashMap<>();
  private final Map<Long, Deque<Long>> sendTimesByChat = new HashMap<>();
  private final Set<Long> directMessagesChats = new HashSet<>();
  private final Map<List<Long>, String> drafts = new HashMap<>();
  private final Map<Integer, JsonNode> keyboards = new HashMap<>();
  private boolean rateLimitsEnforced;
  private int lastMessageId;

  FakeTelegramChats() {}

  /** Returns the bot's messages with edits applied and deleted messages removed. */
  public synchronized List<SentTelegramMessage> getSentMessages() {
    return List.copyOf(sentMessages.values());
  }

  /** Returns the text of the displayed draft. A sent message removes it; it does not expire. */
  public synchronized Optional<String> findDraft(long chat, int topic) {
    return Optional.ofNullable(drafts.get(List.of(chat, (long) topic)));
  }

  /** Returns the inline buttons that are displayed under the message {@code messageId}. */
  public synchronized List<JsonNode> listButtons(int messageId) {
    JsonNode rows = keyboards.get(messageId);
    return rows == null ? List.of() : rows.valueStream().flatMap(JsonNode::valueStream).toList();
  }

  /** Limits sends and edits to 20 per minute in a group and 5 per second in a private chat. */
  public synchronized void enforceRateLimits() {
    rateLimitsEnforced = true;
  }

  public synchronized void blockBot(long user) {
    errorsByChat.put(user, new BotApiError(403, "Forbidden: bot was blocked by the user"));
  }

  public synchronized void deleteTopic(long chat, int topic) {
    topics.remove(List.of(chat, (long) topic));
  }

  /** Migrates {@code group} to {@code supergroup}; requests to the old id then fail with 400. */
  public synchronized void migrateGroup(long group, long supergroup) {
    chatIds.add(supergroup);
    errorsByChat.put(
        group,
        new BotApiError(
            400,
            "Bad Request: group chat was upgraded to a supergroup chat",
            Map.of("migrate_to_chat_id", supergroup)));
  }

  synchronized int allocateMessageId() {
    return ++lastMessageId;
  }

  /**
   * Registers the chat and topic of an inbound message. A bot can send only to registered chats.
   */
  public synchronized void registerChat(JsonNode message) {
    long chat = message.path("chat").path("id").asLong();
    chatIds.add(chat);
    if (message.has("direct_messages_topic")) {
      directMessagesChats.add(chat);
    }
    if (message.path("is_topic_message").asBoolean()) {
      topics.add(List.of(chat, message.path("message_thread_id").asLong()));
    }
  }

  synchronized long requireChat(JsonNode request) throws BotApiError {
    long chat = request.path("chat_id").asLong();
    BotApiError error = errorsByChat.get(chat);
    if (error != null) {
      throw error;
    }
    if (!chatIds.contains(chat)) {
      throw BotApiError.badRequest("chat not found");
    }
    return chat;
  }

  synchronized SentTelegramMessage sendMessage(
      JsonNode request, SentTelegramMessage.@Nullable Upload file) throws BotApiError {
    long chat = requireChat(request);
    if (directMessagesChats.contains(chat) && !request.hasNonNull("direct_messages_topic_id")) {
      throw BotApiError.badRequest("channel direct messages topic must be specified");
    }
    int topic = requireTopic(chat, request);
    if (file != null
        && file.bytes().length > (file.name().isEmpty() ? MAX_PHOTO_BYTES : MAX_DOCUMENT_BYTES)) {
      throw new BotApiError(413, "Request Entity Too Large");
    }
    ParsedTelegramText text =
        file == null ? ParsedTelegramText.of(request) : new ParsedTelegramText("", List.of());
    acquireSendPermit(chat);
    int replyTo = request.path("reply_parameters").path("message_id").asInt();
    int id = allocateMessageId();
    storeKeyboard(id, request);
    drafts.remove(List.of(chat, (long) topic));
    return storeMessage(
        new SentTelegramMessage(
            id, chat, topic, replyTo, text.text(), getRawText(request), text.mentions(), file));
  }

  synchronized SentTelegramMessage editMessage(JsonNode request) throws BotApiError {
    SentTelegramMessage previous = findMessage(request, "edit");
    ParsedTelegramText text = ParsedTelegramText.of(request);
    String raw = getRawText(request);
    if (raw.equals(previous.rawText())) {
      throw BotApiError.badRequest(
          "message is not modified: specified new message content is the same");
    }
    acquireSendPermit(previous.chat());
    storeKeyboard(previous.id(), request);
    return storeMessage(
        new SentTelegramMessage(
            previous.id(),
            previous.chat(),
            previous.topic(),
            previous.replyTo(),
            text.text(),
            raw,
            text.mentions(),
            null));
  }

  synchronized void updateDraft(JsonNode request) throws BotApiError {
    long chat = requireChat(request);
    if (chat < 0) {
      throw BotApiError.badRequest("TEXTDRAFT_PEER_INVALID");
    }
    if (request.path("draft_id").asLong() == 0) {
      throw BotApiError.badRequest("RANDOM_ID_INVALID");
    }
    drafts.put(
        List.of(chat, (long) requireTopic(chat, request)),
        getRawText(request).isEmpty() ? "" : ParsedTelegramText.of(request).text());
  }

  synchronized SentTelegramMessage editKeyboard(JsonNode request) throws BotApiError {
    SentTelegramMessage message = findMessage(request, "edit");
    if (!request.has("reply_markup") && !keyboards.containsKey(message.id())) {
      throw BotApiError.badRequest("message is not modified");
    }
    storeKeyboard(message.id(), request);
    return message;
  }

  /** Replaces a message's keyboard. An edit without {@code reply_markup} removes it. */
  private void storeKeyboard(int messageId, JsonNode request) throws BotApiError {
    JsonNode rows = request.at("/reply_markup/inline_keyboard");
    for (JsonNode button : rows.valueStream().flatMap(JsonNode::valueStream).toList()) {
      int dataLength =
          button.path("callback_data").asText().getBytes(StandardCharsets.UTF_8).length;
      if (dataLength < 1 || dataLength > 64) {
        throw BotApiError.badRequest("BUTTON_DATA_INVALID");
      }
      if (!button.path("style").asText("primary").matches("primary|success|danger")) {
        throw BotApiError.badRequest("can't parse inline keyboard button: invalid button style");
      }
    }
    keyboards.compute(messageId, (_, _) -> rows.isEmpty() ? null : rows);
  }

  private int requireTopic(long chat, JsonNode request) throws BotApiError {
    int topic = request.path("message_thread_id").asInt();
    if (topic != 0 && !topics.contains(List.of(chat, (long) topic))) {
      throw BotApiError.badRequest("message thread not found");
    }
    return topic;
  }

  private static String getRawText(JsonNode request) {
    return request.at("/rich_message/html").asText(request.path("text").asText());
  }

  synchronized void deleteMessage(JsonNode request) throws BotApiError {
    sentMessages.remove(findMessage(request, "delete").id());
  }

  private SentTelegramMessage storeMessage(SentTelegramMessage message) {
    sentMessages.put(message.id(), message);
    return message;
  }

  private SentTelegramMessage findMessage(JsonNode request, String operation) throws BotApiError {
    long chat = requireChat(request);
    SentTelegramMessage message = sentMessages.get(request.path("message_id").asInt());
    if (message == null || message.chat() != chat) {
      throw BotApiError.badRequest("message to " + operation + " not found");
    }
    return message;
  }

  private void acquireSendPermit(long chat) throws BotApiError {
    if (!rateLimitsEnforced) {
      return;
    }
    long windowNanos = TimeUnit.SECONDS.toNanos(chat < 0 ? 60 : 1);
    long now = System.nanoTime();
    Deque<Long> sendTimes = sendTimesByChat.computeIfAbsent(chat, _ -> new ArrayDeque<>());
    sendTimes.removeIf(time -> now - time >= windowNanos);
    if (sendTimes.size() >= (chat < 0 ? 20 : 5)) {
      throw BotApiError.tooManyRequests(
          TimeUnit.NANOSECONDS.toSeconds(sendTimes.getFirst() + windowNanos - now) + 1);
    }
    sendTimes.add(now);
  }

  /** Returns a message object with only the required fields. */
  static ObjectNode createMessage(int id, long chat, JsonNode from) {
    ObjectNode message =
        Json.createObject().put("message_id", id).put("date", Instant.now().getEpochSecond());
    message.set("from", from);
    message.putObject("chat").put("id", chat).put("type", chat < 0 ? "supergroup" : "private");
    return message;
  }
}
