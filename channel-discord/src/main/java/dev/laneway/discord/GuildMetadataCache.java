package dev.laneway.discord;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.dv8tion.jda.api.entities.channel.ChannelType;
import net.dv8tion.jda.api.requests.Route;
import org.jspecify.annotations.Nullable;

/** Caches the metadata that message events omit: thread parents and the bot's role ids. */
final class GuildMetadataCache {
  /**
   * Cached metadata of a guild channel.
   *
   * @param parentId the parent channel of a thread, otherwise null
   * @param lastMessageId the channel's last message id when it was cached, or 0
   * @param openedByBot true for a thread that the bot created
   */
  private record ChannelMetadata(
      @Nullable String parentId, long lastMessageId, boolean openedByBot) {}

  private final DiscordRestClient rest;
  private final String botId;
  private final Map<String, ChannelMetadata> channels = new ConcurrentHashMap<>();
  private final Set<String> botRoleIds = ConcurrentHashMap.newKeySet();

  GuildMetadataCache(DiscordRestClient rest, String botId) {
    this.rest = rest;
    this.botId = botId;
  }

  void addChannel(JsonNode channel) {
    if (channel.path("thread_metadata").path("archived").asBoolean()) {
      removeChannel(channel.path("id").asText());
    } else {
      channels.put(channel.path("id").asText(), parseMetadata(channel));
    }
  }

  void removeChannel(String id) {
    channels.remove(id);
  }

  /**
   * Records {@code role} if it is the bot's managed role, which has the bot's name and is often
   * mentioned instead of the bot.
   */
  void addRole(JsonNode role) {
    if (isBot(role.path("tags").path("bot_id").asText())) {
      botRoleIds.add(role.path("id").asText());
    }
  }

  boolean isBot(String userId) {
    return botId.equals(userId);
  }

  boolean isBotRole(String roleId) {
    return botRoleIds.contains(roleId);
  }

  long getLastMessageId(String channel) {
    ChannelMetadata metadata = channels.get(channel);
    return metadata == null ? 0 : metadata.lastMessageId();
  }

  /** Returns the conversation of {@code chat}, fetching the channel's metadata on a cache miss. */
  Conversation resolveConversation(DiscordChatRef chat)
      throws ChannelException, InterruptedException {
    if (chat.isPrivate()) {
      return new Conversation.Direct(null);
    }
    ChannelMetadata metadata = resolveMetadata(chat);
    String groupId = requireNonNullElse(metadata.parentId(), chat.channelId());
    String branch = metadata.parentId() == null ? null : toBranch(chat.channelId());
    return new Conversation.Room("channel", groupId, branch, List.of(chat.guildId(), groupId));
  }

  static String toBranch(String threadId) {
    return "thread:" + threadId;
  }

  /**
   * Returns the reply address of {@code chat}. A thread that the bot opened is addressed through
   * its parent, like the request on which it was opened, so that its messages can steer that run.
   */
  Address resolveAddress(DiscordChatRef chat) throws ChannelException, InterruptedException {
    ChannelMetadata metadata = chat.isPrivate() ? null : resolveMetadata(chat);
    return metadata != null && metadata.openedByBot() && metadata.parentId() != null
        ? new Address(metadata.parentId(), chat.channelId())
        : Address.of(chat.channelId());
  }

  private ChannelMetadata resolveMetadata(DiscordChatRef chat)
      throws ChannelException, InterruptedException {
    ChannelMetadata metadata = channels.get(chat.channelId());
    if (metadata == null) {
      metadata =
          parseMetadata(rest.callRoute(Route.Channels.GET_CHANNEL.compile(chat.channelId())));
      channels.put(chat.channelId(), metadata);
    }
    return metadata;
  }

  private ChannelMetadata parseMetadata(JsonNode channel) {
    // For a channel that is not a thread, parent_id is its category.
    boolean isThread = ChannelType.fromId(channel.path("type").asInt()).isThread();
    return new ChannelMetadata(
        isThread ? channel.path("parent_id").asText() : null,
        channel.path("last_message_id").asLong(),
        isThread && isBot(channel.path("owner_id").asText()));
  }
}
