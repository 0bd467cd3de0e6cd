package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Identifies a channel, thread or private chat.
 *
 * @param guildId the guild id, or {@code @me} for a private chat, as in Discord's URLs
 */
record DiscordChatRef(String guildId, String channelId) {
  static final String PRIVATE_GUILD_ID = "@me";

  /** Returns the chat of a gateway event. */
  static DiscordChatRef of(JsonNode event) {
    return new DiscordChatRef(
        event.path("guild_id").asText(PRIVATE_GUILD_ID), event.path("channel_id").asText());
  }

  static DiscordChatRef fromStreamKey(String streamKey) {
    int slashIndex = streamKey.indexOf('/');
    return new DiscordChatRef(
        streamKey.substring(0, slashIndex), streamKey.substring(slashIndex + 1));
  }

  /** Returns the key under which this chat's cursor is stored. */
  String toStreamKey() {
    return guildId + "/" + channelId;
  }

  boolean isPrivate() {
    return guildId.equals(PRIVATE_GUILD_ID);
  }
}
