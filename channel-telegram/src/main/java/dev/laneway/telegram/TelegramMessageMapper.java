package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.intake.PlatformTimestamps;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Maps a Bot API message to an {@link InboundMessage}. */
record TelegramMessageMapper(JsonNode message, BotMentionParser mentionParser) {
  /** The id of a forum's General topic, whose messages have no {@code message_thread_id}. */
  static final String GENERAL_TOPIC = "1";

  /** Marks a topic of a channel's direct messages chat, which has one topic for each user. */
  static final String DIRECT_TOPIC_PREFIX = "direct-";

  /** Returns empty for a service message, the bot's own message or a command for another bot. */
  Optional<InboundMessage> toInboundMessage(MessageIdCodec messageIds) {
    String text = TelegramContentParser.parseText(message);
    List<Attachment> attachments = TelegramContentParser.parseAttachments(message);
    if (isFromBot() || (text.isBlank() && attachments.isEmpty())) {
      return Optional.empty();
    }
    Conversation conversation = getConversation();
    InboundMessage.Quote quote = parseQuote();
    boolean addressed =
        conversation instanceof Conversation.Direct
            || (quote != null && quote.ours())
            || hasTextMentionOfBot();
    return parseText(text)
        .map(parsed ->
            new InboundMessage(
                messageIds.encodeId(message.path("message_id").asInt()),
                getAddress(),
                conversation,
                parseSender(),
                parsed.text(),
                addressed || parsed.addressed(),
                quote,
                attachments,
                message.has("forward_origin")
                    ? getForwardAlbum(message)
                    : message.path("media_group_id").textValue(),
                PlatformTimestamps.parseEpochSeconds(message.path("date").asText())));
  }

  /**
   * Maps {@code callbackQuery}, which refers to this message. Returns empty for a query of a game
   * or of inline mode.
   */
  Optional<ButtonPress> toButtonPress(JsonNode callbackQuery) {
    JsonNode user = callbackQuery.path("from");
    return message.has("chat") && callbackQuery.has("data")
        ? Optional.of(
            new ButtonPress(
                callbackQuery.path("id").asText(),
                getAddress(),
                getConversation(),
                Sender.person(user.path("id").asText(), getDisplayName(user)),
                callbackQuery.path("data").asText()))
        : Optional.empty();
  }

  private Address getAddress() {
    return new Address(message.path("chat").path("id").asText(), getTopicId());
  }

  private Conversation getConversation() {
    String chat = getAddress().chat();
    String topic = getTopicId();
    String branch = topic == null ? null : "topic:" + topic;
    return message.path("chat").path("type").asText().equals("private")
        ? new Conversation.Direct(branch)
        : new Conversation.Room(
            "group", chat, branch, topic == null ? List.of(chat) : List.of(chat, topic));
  }

  /**
   * Parses mentions and commands in {@code text}. Forwarded text is only labelled, so it can
   * neither address the bot nor run a command.
   */
  private Optional<BotMentionParser.AddressedText> parseText(String text) {
    JsonNode origin = message.path("forward_origin");
    if (origin.isMissingNode()) {
      return mentionParser.parseText(text);
    }
    return Optional.of(
        new BotMentionParser.AddressedText(
            "[Forwarded from " + getAuthorName(origin) + "]\n" + text, false));
  }

  private static String getAuthorName(JsonNode origin) {
    return Stream.of("sender_user", "sender_chat", "chat")
        .filter(origin::has)
        .map(field -> getDisplayName(origin.path(field)))
        .findFirst()
        .orElse(origin.path("sender_user_name").asText("someone"));
  }

  /** Returns the album id of a forward, or of the comment that precedes it. */
  static String getForwardAlbum(JsonNode message) {
    return "forward:" + message.path("date").asText();
  }

  /** Returns the forum topic id, or null. A reply chain also has a thread id but is not a topic. */
  private @Nullable String getTopicId() {
    if (message.has("direct_messages_topic")) {
      return DIRECT_TOPIC_PREFIX + message.at("/direct_messages_topic/topic_id").asText();
    }
    if (message.path("is_topic_message").asBoolean() && message.has("message_thread_id")) {
      return message.path("message_thread_id").asText();
    }
    JsonNode chat = message.path("chat");
    return chat.path("is_forum").asBoolean() && chat.path("id").asLong() < 0 ? GENERAL_TOPIC : null;
  }

  private Sender parseSender() {
    // For a message sent on behalf of a chat, "from" is a shared placeholder user.
    boolean sentAsChat = message.has("sender_chat");
    JsonNode author = message.path(sentAsChat ? "sender_chat" : "from");
    boolean automated =
        author.path("is_bot").asBoolean() || message.path("is_automatic_forward").asBoolean();
    return new Sender(
        author.path("id").asText(),
        getDisplayName(author),
        automated ? Sender.Kind.BOT : Sender.Kind.PERSON,
        Set.of());
  }

  private static String getDisplayName(JsonNode userOrChat) {
    String fullName =
        userOrChat.path("first_name").asText() + " " + userOrChat.path("last_name").asText();
    return userOrChat.path("title").asText(fullName.strip());
  }

  private InboundMessage.@Nullable Quote parseQuote() {
    JsonNode repliedMessage = message.path("reply_to_message");
    // Telegram sets reply_to_message of each topic message to the topic's creation message.
    if (repliedMessage.isMissingNode() || repliedMessage.has("forum_topic_created")) {
      // A quote from another chat has no reply_to_message.
      JsonNode external = message.path("external_reply");
      return message.has("quote") || external.isObject()
          ? new InboundMessage.Quote(
              parseSender(),
              false,
              "[Quoted from "
                  + getAuthorName(external.path("origin"))
                  + " in another chat]\n"
                  + message.at("/quote/text").asText(TelegramContentParser.parseText(external)),
              InboundMessage.filterRemote(TelegramContentParser.parseAttachments(external)))
          : null;
    }
    TelegramMessageMapper original = new TelegramMessageMapper(repliedMessage, mentionParser);
    String quotedText =
        message.path("quote").path("text").asText(TelegramContentParser.parseText(repliedMessage));
    return new InboundMessage.Quote(
        original.parseSender(),
        original.isFromBot(),
        quotedText,
        InboundMessage.filterRemote(TelegramContentParser.parseAttachments(repliedMessage)));
  }

  private boolean isFromBot() {
    return !message.has("sender_chat")
        && message.path("from").path("id").asLong() == mentionParser.getBotId();
  }

  private boolean hasTextMentionOfBot() {
    return TelegramContentParser.getEntities(message)
        .valueStream()
        .anyMatch(entity -> entity.path("user").path("id").asLong() == mentionParser.getBotId());
  }
}
