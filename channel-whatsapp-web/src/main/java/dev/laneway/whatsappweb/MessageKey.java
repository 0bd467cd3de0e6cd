package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Optional;

/**
 * Identifies a received message. Senders choose their ids, so in a group the gateway's message id
 * includes the author, and one member cannot suppress, edit or delete another's message.
 */
record MessageKey(Jid chat, Jid author, String id) {
  /**
   * Returns the key of the sidecar's {@code key}, or empty unless it is another user's chat
   * message.
   */
  static Optional<MessageKey> fromJson(JsonNode key) {
    Jid remote = Jid.parse(key.path("remoteJid").asText());
    Jid author =
        remote.isGroup() || remote.isBroadcastList()
            ? Jid.parse(key.path("participant").asText())
            : remote;
    return key.path("fromMe").asBoolean() || !author.isUser()
        ? Optional.empty()
        : Optional.of(
            new MessageKey(remote.isGroup() ? remote : author, author, key.path("id").asText()));
  }

  /** The inverse of {@link #toMessageId}. */
  static MessageKey fromMessageId(Jid chat, String messageId) {
    int separatorIndex = messageId.lastIndexOf('/');
    return chat.isGroup() && separatorIndex >= 0
        ? new MessageKey(
            chat,
            Jid.parse(messageId.substring(separatorIndex + 1)),
            messageId.substring(0, separatorIndex))
        : new MessageKey(chat, chat, messageId);
  }

  String toMessageId() {
    return chat.isGroup() ? id + "/" + author : id;
  }

  MessageKey withId(String id) {
    return new MessageKey(chat, author, id);
  }

  /** Returns Baileys' {@code WAMessageKey}. */
  Map<String, Object> toJson() {
    return chat.isGroup()
        ? Map.of(
            "remoteJid",
            chat.toString(),
            "fromMe",
            false,
            "id",
            id,
            "participant",
            author.toString())
        : Map.of("remoteJid", chat.toString(), "fromMe", false, "id", id);
  }
}
