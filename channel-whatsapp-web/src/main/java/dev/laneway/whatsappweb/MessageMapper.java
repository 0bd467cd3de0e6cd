package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.intake.PlatformTimestamps;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts the sidecar's message events to inbound messages. Its lookups may block. */
final class MessageMapper {
  private static final Pattern LEADING_MENTION = Pattern.compile("\\s*+@(\\d++)[\\s,:]*+");

  private final DeviceState deviceState;

  MessageMapper(DeviceState deviceState) {
    this.deviceState = deviceState;
  }

  InboundMessage mapMessage(JsonNode event, MessageKey key, MessageContent content)
      throws ChannelException {
    Set<Jid> selfJids = listSelfJids(event);
    JsonNode contextInfo = content.contextInfo();
    InboundMessage.Quote quote = mapQuote(contextInfo, selfJids);
    boolean mentioned =
        contextInfo
            .path("mentionedJid")
            .valueStream()
            .anyMatch(jid -> selfJids.contains(Jid.parse(jid.asText())));
    boolean forwarded = contextInfo.path("isForwarded").asBoolean();
    String text = stripLeadingMention(event, content.text());
    String chat = key.chat().toString();
    JsonNode alternateJid =
        event.at(
            event.at("/key/participantAlt").isTextual()
                ? "/key/participantAlt"
                : "/key/remoteJidAlt");
    return new InboundMessage(
        key.toMessageId(),
        Address.of(chat),
        key.chat().isGroup()
            ? new Conversation.Room("group", chat, null, List.of(chat))
            : new Conversation.Direct(null),
        mapSender(
            key.author(), Jid.parse(alternateJid.asText()), event.path("pushName").asText("")),
        forwarded ? "[Forwarded] " + text : text,
        mentioned || (quote != null && quote.ours()),
        quote,
        List.copyOf(content.attachments()),
        forwarded ? "forward:" + key.id() : findAlbumId(event.path("message")),
        PlatformTimestamps.fromEpochMillis(event.path("timestamp").asLong() * 1000));
  }

  /** Removes a mention of the account, by phone number or LID, from the start of {@code text}. */
  static String stripLeadingMention(JsonNode event, String text) {
    Matcher mention = LEADING_MENTION.matcher(text);
    return mention.lookingAt()
            && listSelfJids(event).stream().anyMatch(jid -> jid.user().equals(mention.group(1)))
        ? text.substring(mention.end())
        : text;
  }

  private static Set<Jid> listSelfJids(JsonNode event) {
    return event
        .path("self")
        .valueStream()
        .map(jid -> Jid.parse(jid.asText()))
        .filter(Jid::isUser)
        .collect(Collectors.toSet());
  }

  private static @Nullable String findAlbumId(JsonNode message) {
    JsonNode association = message.at("/messageContextInfo/messageAssociation");
    return association.path("associationType").asText().equals("MEDIA_ALBUM")
        ? association.at("/parentMessageKey/id").textValue()
        : null;
  }

  /**
   * Identifies the sender by phone number if WhatsApp has disclosed it, with the LID as an alias.
   */
  private Sender mapSender(Jid author, Jid disclosedJid, String pushName) throws ChannelException {
    Jid alternate =
        disclosedJid.isUser() && disclosedJid.isLid() != author.isLid()
            ? disclosedJid
            : resolveAlternateJid(author);
    Jid primary = author.isLid() ? alternate : author;
    String id = primary.toSenderId();
    Set<String> aliases =
        Stream.of(author, alternate)
            .filter(Jid::isUser)
            .map(Jid::toSenderId)
            .filter(alias -> !alias.equals(id))
            .collect(Collectors.toUnmodifiableSet());
    return new Sender(
        id, pushName.isBlank() ? id : pushName, Sender.Kind.PERSON, Set.of(), aliases);
  }

  /** Returns {@code jid} itself if it has no recorded mapping. */
  private Jid resolveAlternateJid(Jid jid) throws ChannelException {
    try {
      return deviceState.findAlternateJid(jid).orElse(jid);
    } catch (RuntimeException e) {
      throw new ChannelException(new Failure.Unavailable(), "cannot read the LID mapping: " + e, e);
    }
  }

  private InboundMessage.@Nullable Quote mapQuote(JsonNode contextInfo, Set<Jid> selfJids)
      throws ChannelException {
    if (!contextInfo.has("quotedMessage")) {
      return null;
    }
    Jid author = Jid.parse(contextInfo.path("participant").asText());
    Optional<MessageContent> content =
        MessageContent.parseMessage(contextInfo.path("quotedMessage"));
    return new InboundMessage.Quote(
        mapSender(author, author, ""),
        selfJids.contains(author),
        content.map(MessageContent::text).orElse(""),
        content.map(MessageContent::attachments).orElse(List.of()));
  }
}
