package dev.laneway.fakes.discord;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.FakeRequest;
import dev.laneway.fakes.Json;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Validates and stores messages. It applies Discord's validation, and also rejects requests that
 * allow mentions or link previews.
 */
final class FakeDiscordMessages {
  private static final int MAX_CONTENT_LENGTH = 2000;
  private static final int MAX_FILE_BYTES = 10 << 20;
  private static final int SUPPRESS_EMBEDS = 4;
  private static final Pattern MENTION = Pattern.compile("<@([!&]?)(\\d+)>");
  private static final Set<String> ALLOWED_FIELDS =
      Set.of(
          "content",
          "nonce",
          "enforce_nonce",
          "allowed_mentions",
          "flags",
          "message_reference",
          "attachments",
          "components");

  private final FakeDiscordState state;
  private final FakeDiscordGateway gateway;
  private final Map<String, ObjectNode> messagesByNonce = new HashMap<>();
  private final Map<String, FakeDiscord.SentMessage> sentMessages = new LinkedHashMap<>();
  private volatile Consumer<FakeDiscord.SentMessage> listener = _ -> {};

  FakeDiscordMessages(FakeDiscordState state, FakeDiscordGateway gateway) {
    this.state = state;
    this.gateway = gateway;
  }

  /** Stores a message from {@code author} and dispatches {@code MESSAGE_CREATE}. */
  ObjectNode postMessage(
      String channel, String author, String content, Consumer<ObjectNode> customizer) {
    ObjectNode message =
        Json.createObject()
            .put("type", 0)
            .put("channel_id", channel)
            .put("content", content)
            .putNull("edited_timestamp");
    message.set("author", FakeDiscordState.createUser(author));
    message.putArray("attachments");
    message.putArray("embeds");
    ArrayNode users = message.putArray("mentions");
    ArrayNode roles = message.putArray("mention_roles");
    for (Matcher mention = MENTION.matcher(content); mention.find(); ) {
      if (mention.group(1).equals("&")) {
        roles.add(mention.group(2));
      } else {
        users.add(FakeDiscordState.createUser(mention.group(2)));
      }
    }
    customizer.accept(message);
    synchronized (state) {
      String id = state.allocateId();
      state.getChannel(channel).messages.put(Long.parseLong(id), message.put("id", id));
      dispatchMessageEvent("MESSAGE_CREATE", message);
    }
    return message;
  }

  void dispatchMessageEvent(String type, ObjectNode message) {
    FakeDiscordState.StoredChannel chat = state.getChannel(message.path("channel_id").asText());
    ObjectNode event = chat.toEventPayload(message);
    if (event.has("guild_id")) {
      event.set("member", state.getMember(message.path("author").path("id").asText()));
    }
    if (!chat.hidden) {
      gateway.dispatchEvent(type, event);
    }
  }

  JsonNode createMessage(String channel, FakeRequest request) throws DiscordApiError {
    Map<String, FakeRequest.Part> parts =
        request.isMultipart() ? request.parseMultipart() : Map.of();
    JsonNode body =
        request.isMultipart()
            ? Json.parse(requireNonNull(parts.get("payload_json")).text())
            : request.json();
    FakeRequest.Part file = parts.get("files[0]");
    String content = validateContent(body, file != null);
    if (file != null && file.bytes().length > MAX_FILE_BYTES) {
      throw new DiscordApiError(413, 40005, "Request entity too large");
    }
    String nonce = body.path("nonce").asText();
    if (nonce.isEmpty() || nonce.length() > 25 || !body.path("enforce_nonce").asBoolean()) {
      throw DiscordApiError.invalidFormBody(
          "enforce_nonce and a nonce of 1 to 25 characters are required");
    }
    JsonNode reference = body.path("message_reference");
    if (reference.isObject() && reference.path("fail_if_not_exists").asBoolean(true)) {
      throw DiscordApiError.invalidFormBody("message_reference.fail_if_not_exists must be false");
    }
    ObjectNode message;
    FakeDiscord.SentMessage sentMessage;
    synchronized (state) {
      state.getAccessibleChannel(channel).archived = false;
      ObjectNode duplicate = messagesByNonce.get(nonce);
      if (duplicate != null) {
        return duplicate.deepCopy();
      }
      if (reference.isObject()
          && state.hasChannel(reference.path("message_id").asText())
          && !state
              .getChannel(channel)
              .messages
              .containsKey(reference.path("message_id").asLong())) {
        throw DiscordApiError.invalidFormBody("cannot reply to a message in a different channel");
      }
      message =
          postMessage(channel, FakeDiscord.BOT, content, created -> copyComponents(body, created));
      messagesByNonce.put(nonce, message);
      sentMessage =
          new FakeDiscord.SentMessage(
              message.path("id").asText(),
              channel,
              content,
              reference.path("message_id").textValue(),
              file,
              listButtons(message));
      sentMessages.put(sentMessage.id(), sentMessage);
      message = message.deepCopy();
    }
    listener.accept(sentMessage);
    return message;
  }

  JsonNode editMessage(String channel, String id, JsonNode body) throws DiscordApiError {
    String content = validateContent(body, false);
    synchronized (state) {
      copyComponents(body, state.getMessage(channel, id));
      return replaceContent(channel, id, content);
    }
  }

  /**
   * Discord keeps a message's components unless the request has the field, and gives each an id.
   */
  private static void copyComponents(JsonNode body, ObjectNode message) {
    if (body.has("components")) {
      JsonNode components = body.get("components").deepCopy();
      int componentId = 0;
      for (JsonNode row : components) {
        ((ObjectNode) row).put("id", ++componentId);
        for (JsonNode button : row.path("components")) {
          ((ObjectNode) button).put("id", ++componentId);
        }
      }
      message.set("components", components);
    }
  }

  static List<FakeDiscord.DiscordButton> listButtons(JsonNode message) {
    return message
        .path("components")
        .valueStream()
        .flatMap(row -> row.path("components").valueStream())
        .map(button ->
            new FakeDiscord.DiscordButton(
                button.path("custom_id").asText(),
                button.path("label").asText(),
                button.path("style").asInt()))
        .toList();
  }

  private static boolean hasValidComponents(JsonNode body) {
    JsonNode rows = body.path("components");
    return rows.size() <= 5
        && rows.valueStream()
            .allMatch(row ->
                row.path("type").asInt() == 1
                    && !row.path("components").isEmpty()
                    && row.path("components").size() <= 5)
        && listButtons(body).stream()
            .allMatch(button ->
                button.label().length() <= 80
                    && button.customId().matches(".{1,100}")
                    && button.style() >= 1
                    && button.style() <= 4);
  }

  JsonNode replaceContent(String channel, String id, String content) throws DiscordApiError {
    synchronized (state) {
      ObjectNode message = state.getMessage(channel, id).put("content", content);
      dispatchMessageEvent(
          "MESSAGE_UPDATE", message.put("edited_timestamp", Instant.now().toString()));
      sentMessages.computeIfPresent(
          id,
          (_, previous) ->
              new FakeDiscord.SentMessage(
                  id, channel, content, previous.replyTo(), previous.file(), listButtons(message)));
      return message.deepCopy();
    }
  }

  void deleteMessage(String channel, String id) throws DiscordApiError {
    synchronized (state) {
      state.getMessage(channel, id);
      state.getChannel(channel).messages.remove(Long.parseLong(id));
      sentMessages.remove(id);
      gateway.dispatchEvent(
          "MESSAGE_DELETE",
          state.getChannel(channel).toEventPayload(Json.createObject().put("id", id)));
    }
  }

  List<FakeDiscord.SentMessage> getSentMessages() {
    synchronized (state) {
      return List.copyOf(sentMessages.values());
    }
  }

  void onSend(Consumer<FakeDiscord.SentMessage> newListener) {
    listener = newListener;
  }

  /**
   * Returns the content of {@code body} after checking that it is valid and disables mentions and
   * link previews.
   */
  static String validateContent(JsonNode body, boolean hasFile) throws DiscordApiError {
    String content = body.path("content").asText("");
    if (!body.properties().stream().map(Map.Entry::getKey).allMatch(ALLOWED_FIELDS::contains)) {
      throw DiscordApiError.invalidFormBody("unknown field in " + body);
    }
    if (content.length() > MAX_CONTENT_LENGTH) {
      throw DiscordApiError.invalidFormBody("content must be 2000 or fewer in length");
    }
    if (!body.path("allowed_mentions").equals(Json.parse("{\"parse\":[]}"))) {
      throw DiscordApiError.invalidFormBody("allowed_mentions.parse must be empty");
    }
    if ((body.path("flags").asInt() & SUPPRESS_EMBEDS) == 0) {
      throw DiscordApiError.invalidFormBody("flags must include SUPPRESS_EMBEDS");
    }
    if (!hasValidComponents(body)) {
      throw DiscordApiError.invalidFormBody("invalid components " + body.path("components"));
    }
    if (content.isBlank() && !hasFile) {
      throw new DiscordApiError(400, 50006, "Cannot send an empty message");
    }
    return content;
  }
}
