package dev.laneway.discord;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.intake.PlatformTimestamps;
import dev.laneway.support.intake.Step;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.dv8tion.jda.api.entities.MessageType;

/** Maps Discord messages to {@link InboundMessage}. */
final class DiscordMessageMapper {
  private static final Pattern MENTION = Pattern.compile("<@([!&]?)(\\d+)>");
  private static final Pattern LEADING_MENTION =
      Pattern.compile("(?U:\\s*)" + MENTION + "[,:，：、]?(?U:\\s*)");

  private final GuildMetadataCache metadataCache;

  DiscordMessageMapper(GuildMetadataCache metadataCache) {
    this.metadataCache = metadataCache;
  }

  /** Returns false for the bot's own messages and for system messages, such as pins and joins. */
  boolean isInboundMessage(JsonNode message) {
    return isUserMessage(message) && !isBot(message.path("author"));
  }

  static boolean isUserMessage(JsonNode message) {
    MessageType type = MessageType.fromId(message.path("type").asInt());
    return type == MessageType.DEFAULT || type == MessageType.INLINE_REPLY;
  }

  /**
   * Maps {@code message} and submits it, unless Discord withheld its content, as it does for an
   * unaddressed message without the Message Content intent.
   */
  CompletableFuture<?> submitMessage(
      Inbox inbox, DiscordChatRef chat, JsonNode message, JsonNode member)
      throws ChannelException, InterruptedException {
    InboundMessage inbound = toInboundMessage(chat, message, member);
    return !inbound.addressed() && inbound.text().isEmpty() && inbound.attachments().isEmpty()
        ? Step.NOTHING.start()
        : inbox.receive(inbound);
  }

  /**
   * Maps {@code message}.
   *
   * @param member the author's guild member object; a missing node in a private chat
   */
  private InboundMessage toInboundMessage(DiscordChatRef chat, JsonNode message, JsonNode member)
      throws ChannelException, InterruptedException {
    JsonNode quoted = message.path("referenced_message");
    InboundMessage.Quote quote = quoted.isObject() ? toQuote(quoted) : null;
    Address address = metadataCache.resolveAddress(chat);
    String text = parseText(message);
    List<Attachment> attachments = parseAttachments(message);
    boolean addressed =
        chat.isPrivate()
            || (address.thread() != null && !(text.isEmpty() && attachments.isEmpty()))
            || (quote != null && quote.ours())
            || message.path("mentions").valueStream().anyMatch(this::isBot)
            || message
                .path("mention_roles")
                .valueStream()
                .map(JsonNode::asText)
                .anyMatch(metadataCache::isBotRole);
    return new InboundMessage(
        message.path("id").asText(),
        address,
        metadataCache.resolveConversation(chat),
        parseSender(message.path("author"), member),
        text,
        addressed,
        quote,
        attachments,
        // A forward's comment follows it as a separate message.
        message.path("message_snapshots").isEmpty()
            ? null
            : "forward:" + message.path("id").asText(),
        PlatformTimestamps.parseIso(message.path("timestamp").asText()));
  }

  /**
   * Returns the content with mentions resolved to names, followed by any forwarded text, stickers
   * and poll question.
   */
  String parseText(JsonNode message) {
    String content = message.path("content").asText("");
    Matcher leadingMention = LEADING_MENTION.matcher(content);
    if (leadingMention.lookingAt() && isBotMention(leadingMention)) {
      content = content.substring(leadingMention.end());
    }
    return Stream.of(
            Stream.of(resolveMentions(content, message)),
            // The prefix also prevents a forwarded "/stop" from being parsed as a command.
            streamForwardedMessages(message)
                .map(part ->
                    "[Forwarded] " + resolveMentions(part.path("content").asText(""), part)),
            Stream.concat(Stream.of(message), streamForwardedMessages(message))
                .flatMap(DiscordMessageMapper::formatEmbeds),
            message
                .path("sticker_items")
                .valueStream()
                .map(sticker -> "[Sticker] " + sticker.path("name").asText()),
            message
                .path("poll")
                .path("question")
                .valueStream()
                .map(question -> "[Poll] " + question.asText()))
        .flatMap(parts -> parts)
        .filter(part -> !part.isEmpty())
        .collect(joining("\n"));
  }

  InboundMessage.Quote toQuote(JsonNode message) {
    return new InboundMessage.Quote(
        parseSender(message.path("author"), message.path("member")),
        isBot(message.path("author")),
        parseText(message),
        InboundMessage.filterRemote(parseAttachments(message)));
  }

  private static List<Attachment> parseAttachments(JsonNode message) {
    return Stream.concat(Stream.of(message), streamForwardedMessages(message))
        .flatMap(part -> part.path("attachments").valueStream())
        .map(DiscordMessageMapper::parseAttachment)
        .toList();
  }

  /** Formats the text of embeds and of text display components. Link previews are omitted. */
  private static Stream<String> formatEmbeds(JsonNode message) {
    Stream<String> embeds =
        message
            .path("embeds")
            .valueStream()
            .filter(embed ->
                !embed.hasNonNull("url")
                    || !message.path("content").asText("").contains(embed.path("url").asText()))
            .map(embed ->
                Stream.of(
                        Stream.of("/author/name", "/title", "/url", "/description")
                            .map(pointer -> embed.at(pointer).asText("")),
                        embed
                            .path("fields")
                            .valueStream()
                            .map(field ->
                                field.path("name").asText() + ": " + field.path("value").asText()),
                        Stream.of(embed.at("/footer/text").asText("")))
                    .flatMap(lines -> lines)
                    .filter(line -> !line.isEmpty())
                    .collect(joining("\n")));
    return Stream.concat(embeds, message.path("components").findValuesAsText("content").stream())
        .filter(text -> !text.isEmpty())
        .map(text -> "[Embed] " + text);
  }

  static Sender parseSender(JsonNode user, JsonNode member) {
    return new Sender(
        user.path("id").asText(),
        member.path("nick").asText(getDisplayName(user)),
        user.path("bot").asBoolean() ? Sender.Kind.BOT : Sender.Kind.PERSON,
        member
            .path("roles")
            .valueStream()
            .map(JsonNode::asText)
            .collect(Collectors.toUnmodifiableSet()));
  }

  private static String resolveMentions(String content, JsonNode message) {
    return MENTION
        .matcher(content)
        .replaceAll(mention ->
            Matcher.quoteReplacement(
                message
                    .path("mentions")
                    .valueStream()
                    .filter(user -> user.path("id").asText().equals(mention.group(2)))
                    .map(user -> "@" + getDisplayName(user))
                    .findFirst()
                    .orElse(mention.group())));
  }

  private boolean isBotMention(Matcher mention) {
    return mention.group(1).equals("&")
        ? metadataCache.isBotRole(mention.group(2))
        : metadataCache.isBot(mention.group(2));
  }

  private boolean isBot(JsonNode user) {
    return metadataCache.isBot(user.path("id").asText());
  }

  private static String getDisplayName(JsonNode user) {
    return user.path("global_name").asText(user.path("username").asText());
  }

  private static Stream<JsonNode> streamForwardedMessages(JsonNode message) {
    return message
        .path("message_snapshots")
        .valueStream()
        .map(snapshot -> snapshot.path("message"));
  }

  private static Attachment parseAttachment(JsonNode file) {
    return new Attachment.Remote(
        file.path("filename").asText(),
        file.path("content_type").asText("application/octet-stream"),
        file.path("size").asLong(),
        file.path("url").asText());
  }
}
