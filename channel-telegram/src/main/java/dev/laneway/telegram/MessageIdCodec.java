package dev.laneway.telegram;

import java.util.OptionalInt;

/**
 * Converts between Telegram's {@code message_id} and the stored id, {@code <bot id>-<message_id>}.
 * Private chat ids are per bot, so without the prefix a new bot's messages would be deduplicated
 * against the previous bot's.
 */
record MessageIdCodec(String botId) {
  String encodeId(int messageId) {
    return botId + "-" + messageId;
  }

  /**
   * Returns the {@code message_id} in {@code id}, or empty if {@code id} belongs to another bot.
   */
  OptionalInt decodeId(String id) {
    return id.startsWith(botId + "-")
        ? OptionalInt.of(Integer.parseInt(id.substring(botId.length() + 1)))
        : OptionalInt.empty();
  }
}
