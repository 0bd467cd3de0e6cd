package dev.laneway.discord;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.support.intake.CatchUp;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import net.dv8tion.jda.api.entities.channel.ChannelType;

/** Selects the chats whose history must be fetched after a new gateway session starts. */
final class BackfillPlanner {
  private static final int MAX_PRIVATE_CHATS = 1000;
  private static final int MAX_ARCHIVED_THREADS = 100;

  /** The flag of a channel that the bot cannot view, whose {@code last_message_id} is redacted. */
  private static final int CHANNEL_OBFUSCATED = 1 << 17;

  private final CatchUp catchUp;
  private final ChannelState state;
  private final String keyPrefix;

  /**
   * For each guild membership, the guild's latest message id when the bot first received the guild.
   * It is the cursor of chats that have none.
   */
  private final Map<String, String> initialCursors;

  BackfillPlanner(CatchUp catchUp, ChannelState state, String botId) {
    this.catchUp = catchUp;
    this.state = state;
    this.keyPrefix = "floor/" + botId + "/";
    this.initialCursors = new ConcurrentHashMap<>(state.withPrefix(keyPrefix));
  }

  /** Backfills each private chat that has a cursor, because Discord does not list private chats. */
  void backfillPrivateChats() {
    streamChatsWithCursor(DiscordChatRef.PRIVATE_GUILD_ID)
        .limit(MAX_PRIVATE_CHATS)
        .forEach(chat -> catchUp.gap(chat.toStreamKey()));
  }

  /**
   * Backfills the channels whose {@code last_message_id} exceeds their cursor, and unlisted
   * (archived) threads that have a cursor.
   */
  void backfillGuild(JsonNode guild, List<JsonNode> channels) {
    String guildId = guild.path("id").asText();
    Map<DiscordChatRef, Long> lastMessageIds = new HashMap<>();
    for (JsonNode channel : channels) {
      if (ChannelType.fromId(channel.path("type").asInt()).isMessage()
          && channel.has("last_message_id")) {
        lastMessageIds.put(
            new DiscordChatRef(guildId, channel.path("id").asText()),
            channel.path("last_message_id").asLong());
      }
    }
    String initialCursor = getInitialCursor(guild, lastMessageIds.values());
    for (JsonNode channel : channels) {
      if ((channel.path("flags").asInt() & CHANNEL_OBFUSCATED) != 0
          && ChannelType.fromId(channel.path("type").asInt()).isMessage()) {
        // The rejected history request advances the cursor past the hidden messages.
        lastMessageIds.put(
            new DiscordChatRef(guildId, channel.path("id").asText()), Long.MAX_VALUE);
      }
    }
    streamChatsWithCursor(guildId)
        .filter(chat -> !lastMessageIds.containsKey(chat))
        .limit(MAX_ARCHIVED_THREADS)
        .forEach(chat -> catchUp.gap(chat.toStreamKey(), initialCursor));
    lastMessageIds.forEach((chat, lastMessageId) -> {
      if (lastMessageId
          > Long.parseLong(catchUp.cursor(chat.toStreamKey()).orElse(initialCursor))) {
        catchUp.gap(chat.toStreamKey(), initialCursor);
      }
    });
  }

  /**
   * Message ids increase across channels, so one initial cursor is also valid for threads created
   * later.
   */
  private String getInitialCursor(JsonNode guild, Collection<Long> lastMessageIds) {
    return initialCursors.computeIfAbsent(
        keyPrefix + guild.path("id").asText() + "/" + guild.path("joined_at").asText(),
        key -> {
          String initialCursor = lastMessageIds.stream().reduce(0L, Math::max).toString();
          state.put(key, initialCursor);
          return initialCursor;
        });
  }

  private Stream<DiscordChatRef> streamChatsWithCursor(String guildId) {
    return catchUp.streams(new DiscordChatRef(guildId, "").toStreamKey()).stream()
        .map(DiscordChatRef::fromStreamKey);
  }
}
