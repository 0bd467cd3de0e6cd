package dev.laneway.imessage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.support.PhoneNumbers;
import dev.laneway.support.intake.PlatformTimestamps;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses the message rows that imsg reports. */
final class MessageRows {
  /** The placeholder for an attachment in a message's text. */
  private static final String OBJECT_REPLACEMENT = "\uFFFC";

  private MessageRows() {}

  /** Normalizes a phone number or email address to the form used as a sender id. */
  static String normalizeHandle(String rawHandle) {
    return PhoneNumbers.compact(rawHandle).toLowerCase(Locale.ROOT);
  }

  /**
   * Returns true if {@code row} is a message from another user. A message to the account's own
   * handle is also recorded as received, and would cause a reply loop.
   */
  static boolean isInboundMessage(JsonNode row) {
    String sender = normalizeHandle(row.path("sender").asText(""));
    return !row.path("is_from_me").asBoolean()
        && !row.path("is_reaction").asBoolean()
        && !sender.isEmpty()
        && !sender.equals(normalizeHandle(row.path("destination_caller_id").asText("")))
        && !(row.path("text").asText("").isEmpty() && row.path("attachments").isEmpty());
  }

  /**
   * Returns the guid that {@code row} replies to; empty if none. {@code reply_to_guid} is no
   * substitute, because it also links consecutive messages.
   */
  static String getOriginalId(JsonNode row) {
    return row.path("thread_originator_guid").asText("");
  }

  /** Parses {@code row}; {@code original} is the row that it replies to, if that is available. */
  static InboundMessage parseMessage(JsonNode row, Optional<JsonNode> original) {
    String chat = row.path("chat_id").asText();
    String sender = normalizeHandle(row.path("sender").asText());
    String text = row.path("text").asText("").replace(OBJECT_REPLACEMENT, "");
    boolean isGroup = row.path("is_group").asBoolean();
    InboundMessage.Quote quote =
        original.map(MessageRows::parseOriginal).orElseGet(() -> parseQuote(row, isGroup));
    return new InboundMessage(
        row.path("guid").asText(),
        Address.of(chat),
        isGroup
            ? new Conversation.Room("group", chat, null, List.of(chat))
            : new Conversation.Direct(null),
        Sender.person(sender, row.path("sender_name").asText(sender)),
        text,
        !isGroup || (quote != null && quote.ours()),
        quote,
        parseAttachments(row),
        null,
        PlatformTimestamps.parseIso(row.path("created_at").asText()));
  }

  private static InboundMessage.Quote parseOriginal(JsonNode original) {
    String author = normalizeHandle(original.path("sender").asText(""));
    return new InboundMessage.Quote(
        Sender.person(author, original.path("sender_name").asText(author)),
        original.path("is_from_me").asBoolean(),
        original.path("text").asText("").replace(OBJECT_REPLACEMENT, ""),
        InboundMessage.filterRemote(parseAttachments(original)));
  }

  /** Returns what the reply {@code row} itself reports about its original. */
  private static InboundMessage.@Nullable Quote parseQuote(JsonNode row, boolean isGroup) {
    String originalId = getOriginalId(row);
    if (originalId.isEmpty() || !row.hasNonNull("reply_to_text")) {
      return null;
    }
    String author = normalizeHandle(row.path("reply_to_sender").asText(""));
    boolean ours =
        author.isEmpty()
            || author.equals(normalizeHandle(row.path("destination_caller_id").asText("")));
    // In a private chat, imsg reports the user's handle for the messages of both sides.
    return new InboundMessage.Quote(
        isGroup || ours ? Sender.person(author, author) : Sender.person("unknown", "unknown"),
        ours,
        row.path("reply_to_text").asText().replace(OBJECT_REPLACEMENT, "[attachment]"),
        List.of(),
        originalId);
  }

  private static List<Attachment> parseAttachments(JsonNode row) {
    return row.path("attachments")
        .valueStream()
        // Messages stores a link preview as an attachment.
        .filter(file -> !file.path("transfer_name").asText().endsWith(".pluginPayloadAttachment"))
        .map(MessageRows::parseAttachment)
        .toList();
  }

  private static Attachment parseAttachment(JsonNode file) {
    String type = file.path("mime_type").asText("");
    return HeicConverter.describeOutput(
        new Attachment.Remote(
            file.path("transfer_name").asText(""),
            type.isEmpty() ? "application/octet-stream" : type,
            file.path("total_bytes").asLong(),
            file.path("original_path").asText("")));
  }
}
