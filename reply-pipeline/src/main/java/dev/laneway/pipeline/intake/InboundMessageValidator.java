package dev.laneway.pipeline.intake;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.SessionKey;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Checks the fields of a plugin's message before a transaction depends on them. */
final class InboundMessageValidator {
  private InboundMessageValidator() {}

  /** Throws {@link IllegalArgumentException} that names the first invalid field. */
  static void validateMessage(InboundMessage message) {
    requireField(message.id(), "id");
    requireField(message.text(), "text");
    requireField(requireField(message.address(), "address").chat(), "address.chat");
    validateSender(message.sender(), "sender");
    switch (requireField(message.conversation(), "conversation")) {
      case Conversation.Direct _ -> {}
      case Conversation.Named named -> requireField(named.sessionKey(), "conversation.sessionKey");
      case Conversation.Room group -> {
        requireField(group.kind(), "conversation.kind");
        requireField(group.id(), "conversation.id");
        requireElements(group.path(), "conversation.path");
        if (group.path().isEmpty()) {
          throw new IllegalArgumentException("conversation.path is empty");
        }
      }
    }
    InboundMessage.Quote quote = message.quote();
    if (quote != null) {
      requireField(quote.text(), "quote.text");
      validateSender(quote.sender(), "quote.sender");
      requireElements(quote.attachments(), "quote.attachments");
      quote.attachments().forEach(InboundMessageValidator::validateAttachment);
    }
    requireElements(message.attachments(), "attachments");
    message.attachments().forEach(InboundMessageValidator::validateAttachment);
  }

  /**
   * Throws {@link IllegalArgumentException} if {@code message} names a session that its channel may
   * not access.
   */
  static void validateSessionAccess(
      InboundMessage message, String channel, boolean hasAllSessions) {
    if (!hasAllSessions && message.deliverTo() != null) {
      throw new IllegalArgumentException("deliverTo requires ChannelPlugin.needsAllSessions");
    }
    if (!hasAllSessions
        && message.conversation() instanceof Conversation.Named(String key)
        && !SessionKey.resolve(key, "").belongsToChannel(channel)) {
      throw new IllegalArgumentException(
          "conversation.sessionKey must begin with \"%s:\" unless ChannelPlugin.needsAllSessions is true"
              .formatted(channel));
    }
  }

  private static void validateSender(Sender sender, String field) {
    requireField(requireField(sender, field).id(), field + ".id");
    requireField(sender.name(), field + ".name");
    requireField(sender.kind(), field + ".kind");
    requireElements(sender.roles(), field + ".roles");
    requireElements(sender.aliases(), field + ".aliases");
  }

  private static void validateAttachment(Attachment attachment) {
    switch (attachment) {
      case Attachment.Inline(FileData file) -> {
        requireField(requireField(file, "attachment.file").name(), "attachment.file.name");
        requireField(file.bytes(), "attachment.file.bytes");
      }
      case Attachment.Remote remote -> {
        requireField(remote.name(), "attachment.name");
        requireField(remote.mediaType(), "attachment.mediaType");
        requireField(remote.locator(), "attachment.locator");
      }
    }
  }

  private static void requireElements(Collection<?> values, String field) {
    requireField(values, field).forEach(value -> requireField(value, "an element of " + field));
  }

  static <T> T requireField(@Nullable T value, String field) {
    if (value == null) {
      throw new IllegalArgumentException(field + " is null");
    }
    return value;
  }
}
