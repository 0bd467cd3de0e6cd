package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.intake.OrderedIntake;
import dev.laneway.support.intake.PlatformTimestamps;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Submits signal-cli's events to the inbox, retrying each until it is stored. */
final class SignalEventHandler {
  /** The prefix of a group's chat id. A direct chat's id is the sender id. */
  static final String GROUP_PREFIX = "group:";

  private static final Logger log = LoggerFactory.getLogger(SignalEventHandler.class);

  private static final int MAX_NAME_COUNT = 10_000;

  /** The names of recent senders by id, oldest first. */
  private final SequencedMap<String, String> namesById = new LinkedHashMap<>();

  private final String account;
  private final Inbox inbox;

  private final OrderedIntake inboundExecutor;

  SignalEventHandler(String account, ChannelContext context, OrderedIntake inboundExecutor) {
    this.account = account;
    this.inbox = context.inbox();

    this.inboundExecutor = inboundExecutor;
  }

  void handleEvent(JsonNode event) {
    if (event.has("exception")) {
      log.warn(
          "signal-cli could not read a message: {}",
          event.path("exception").path("message").asText());
    }
    JsonNode envelope = event.path("envelope");
    JsonNode edit = envelope.path("editMessage");
    JsonNode data = (edit.isObject() ? edit : envelope).path("dataMessage");
    Sender sender = parseSender(envelope, "source", envelope.path("sourceName").asText(""));
    if (!data.isObject() || isBot(sender)) {
      return;
    }
    recordName(sender);
    String groupId = data.path("groupInfo").path("groupId").asText("");
    String chat = groupId.isEmpty() ? sender.id() : GROUP_PREFIX + groupId;
    if (edit.isObject()) {
      inboundExecutor.submit(
          chat,
          () ->
              inbox.edit(
                  chat,
                  formatMessageId(sender, edit.path("targetSentTimestamp")),
                  extractText(data)));
    } else if (data.has("remoteDelete")) {
      inboundExecutor.submit(
          chat,
          () ->
              inbox.delete(
                  chat, formatMessageId(sender, data.path("remoteDelete").path("timestamp"))));
    } else if (hasContent(data)) {
      // The sender's device sets the field "timestamp".
      Instant sentAt =
          PlatformTimestamps.fromEpochMillis(envelope.path("serverReceivedTimestamp").asLong());
      inboundExecutor.submit(
          chat, () -> inbox.receive(parseMessage(chat, groupId, sender, data).withSentAt(sentAt)));
    }
  }

  /** Reactions, group changes and timer settings are data messages too. */
  private static boolean hasContent(JsonNode data) {
    return !data.path("message").asText("").isEmpty()
        || Stream.of("attachments", "sticker", "contacts", "pollCreate")
            .anyMatch(field -> !data.path(field).isEmpty());
  }

  private InboundMessage parseMessage(String chat, String groupId, Sender sender, JsonNode data) {
    JsonNode quote = data.path("quote");
    Sender author = parseSender(quote, "author", "");
    String text = extractText(data);
    boolean addressed =
        groupId.isEmpty()
            || isBot(author)
            || data.path("mentions").valueStream().anyMatch(this::isBotMention);
    return new InboundMessage(
        formatMessageId(sender, data.path("timestamp")),
        Address.of(chat),
        groupId.isEmpty()
            ? new Conversation.Direct(null)
            : new Conversation.Room("group", groupId, null, List.of(groupId)),
        sender,
        text,
        addressed,
        quote.isObject()
            ? new InboundMessage.Quote(
                author,
                isBot(author),
                expandMentions(quote.path("text"), quote),
                // A quote contains only a thumbnail of each attachment, so a stored original is
                // preferred.
                InboundMessage.filterRemote(
                    quote
                        .path("attachments")
                        .valueStream()
                        .map(file -> file.path("thumbnail"))
                        .filter(thumbnail -> thumbnail.hasNonNull("id"))
                        .map(SignalEventHandler::parseAttachment)
                        .toList()),
                quote.path("attachments").isEmpty()
                    ? null
                    : formatMessageId(author, quote.path("id")))
            : null,
        data.path("attachments").valueStream().map(SignalEventHandler::parseAttachment).toList(),
        null);
  }

  private String extractText(JsonNode data) {
    if (data.has("sticker")) {
      return "[Sticker]";
    }
    if (data.has("pollCreate")) {
      return "[Poll] " + data.path("pollCreate").path("question").asText("");
    }
    String text = expandMentions(data.path("message"), data);
    return text.isEmpty() && data.has("contacts") ? "[Contact card]" : text;
  }

  /**
   * Replaces each mention placeholder with {@code @name}, and removes a leading mention of the bot.
   */
  private String expandMentions(JsonNode body, JsonNode message) {
    String text = body.asText("");
    StringBuilder expanded = new StringBuilder();
    int position = 0;
    boolean hasLeadingBotMention = false;
    for (JsonNode mention :
        message
            .path("mentions")
            .valueStream()
            .sorted(Comparator.comparingInt(candidate -> candidate.path("start").asInt()))
            .toList()) {
      // The offsets come from the sender's client, so they are clamped.
      int start = Math.clamp(mention.path("start").asLong(), position, text.length());
      expanded.append(text, position, start);
      if (isBotMention(mention) && expanded.toString().isBlank()) {
        hasLeadingBotMention = true;
      } else {
        expanded.append('@').append(getMentionName(mention));
      }
      position = Math.clamp(start + mention.path("length").asLong(), start, text.length());
    }
    String expandedText = expanded.append(text, position, text.length()).toString();
    return hasLeadingBotMention
        ? expandedText.replaceFirst("(?U)^\\s*[,:，：、]?\\s*", "")
        : expandedText;
  }

  /** Uses the UUID as the id, because a phone number can be hidden or reassigned. */
  private static Sender parseSender(JsonNode node, String fieldPrefix, String name) {
    String number = node.path(fieldPrefix + "Number").asText("");
    String id = node.path(fieldPrefix + "Uuid").asText(number);
    return new Sender(
        id,
        name.isEmpty() ? id : name,
        Sender.Kind.PERSON,
        Set.of(),
        number.isEmpty() ? Set.of() : Set.of(number));
  }

  private boolean isBot(Sender sender) {
    return sender.aliases().contains(account);
  }

  private boolean isBotMention(JsonNode mention) {
    return mention.path("number").asText().equals(account);
  }

  private static String formatMessageId(Sender author, JsonNode timestamp) {
    return new MessageId(author.id(), timestamp.asLong()).format();
  }

  private static Attachment parseAttachment(JsonNode file) {
    String id = file.path("id").asText("");
    return new Attachment.Remote(
        file.path("filename").asText(id),
        file.path("contentType").asText("application/octet-stream"),
        file.path("size").asLong(),
        id);
  }

  private synchronized void recordName(Sender sender) {
    namesById.putLast(sender.id(), sender.name());
    if (namesById.size() > MAX_NAME_COUNT) {
      namesById.pollFirstEntry();
    }
  }

  /**
   * Returns the profile name, or else the UUID. A mention's {@code name} field is a phone number.
   */
  private synchronized String getMentionName(JsonNode mention) {
    String id = mention.path("uuid").asText("unknown");
    return namesById.getOrDefault(id, id);
  }
}
