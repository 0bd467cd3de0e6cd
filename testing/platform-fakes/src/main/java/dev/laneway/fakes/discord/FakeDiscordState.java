package dev.laneway.fakes.discord;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stores one guild, the private channels and their messages. All state is guarded by this object's
 * monitor.
 */
final class FakeDiscordState {
  private static final long DISCORD_EPOCH = 1_420_070_400_000L;
  private static final int TEXT = 0;
  private static final String JOINED_AT = "2026-01-01T00:00:00+00:00";
  private static final int PRIVATE = 1;
  private static final int THREAD = 11;

  /** A text channel, thread or private channel. */
  static final class StoredChannel {
    final String id;
    final int type;
    final @Nullable String parentId;
    final NavigableMap<Long, ObjectNode> messages = new TreeMap<>();
    boolean archived;
    boolean hidden;

    StoredChannel(String id, int type, @Nullable String parentId) {
      this.id = id;
      this.type = type;
      this.parentId = parentId;
    }

    volatile boolean obfuscated;
    volatile String name = "general";
    volatile String ownerId = "100000000000000009";

    ObjectNode toJson() {
      ObjectNode json =
          Json.createObject().put("id", id).put("type", type).put("parent_id", parentId);
      json.put("last_message_id", messages.isEmpty() ? null : messages.lastKey().toString());
      if (hidden && obfuscated) {
        json.put("flags", 1 << 17).putNull("last_message_id");
      }
      if (type == THREAD) {
        json.put("owner_id", ownerId).put("member_count", 1).put("message_count", messages.size());
        json.putObject("thread_metadata")
            .put("archived", archived)
            .put("auto_archive_duration", 1440)
            .put("archive_timestamp", JOINED_AT);
      }
      if (type != PRIVATE) {
        json.put("name", name).put("position", 0);
      }
      return type == PRIVATE ? json : json.put("guild_id", FakeDiscord.GUILD);
    }

    /**
     * Returns a copy of {@code data} with the channel and guild ids that gateway events include.
     */
    ObjectNode toEventPayload(ObjectNode data) {
      ObjectNode event = data.deepCopy().put("channel_id", id);
      return type == PRIVATE ? event : event.put("guild_id", FakeDiscord.GUILD);
    }
  }

  private final Map<String, StoredChannel> channels = new HashMap<>();
  private final Map<String, List<String>> rolesByUser = new HashMap<>();
  private long lastId = (System.currentTimeMillis() - DISCORD_EPOCH) << 22;

  static ObjectNode createUser(String id) {
    return Json.createObject()
        .put("id", id)
        .put("username", id.equals(FakeDiscord.BOT) ? "laneway" : "user" + id)
        .put("discriminator", "0")
        .putNull("global_name")
        .put("bot", id.equals(FakeDiscord.BOT));
  }

  synchronized String allocateId() {
    return Long.toString(++lastId);
  }

  synchronized StoredChannel addChannel(String id) {
    // A text channel's parent_id is a category id, which a client must not treat as a thread
    // parent.
    return channels.computeIfAbsent(id, _ -> new StoredChannel(id, TEXT, "700000000000000009"));
  }

  synchronized StoredChannel addThread(String id, String parentId) {
    return channels.computeIfAbsent(id, _ -> new StoredChannel(id, THREAD, parentId));
  }

  synchronized StoredChannel addPrivateChannel(String user) {
    String id = Long.toString(Long.parseLong(user) + 100_000_000_000_000_000L);
    return channels.computeIfAbsent(id, _ -> new StoredChannel(id, PRIVATE, null));
  }

  synchronized boolean hasChannel(String id) {
    return channels.containsKey(id);
  }

  synchronized StoredChannel getChannel(String id) {
    return requireNonNull(channels.get(id), "unknown channel " + id);
  }

  synchronized void removeChannel(String id) {
    channels.remove(id);
  }

  /** Returns the channel {@code id}, or throws 404 if it does not exist and 403 if it is hidden. */
  synchronized StoredChannel getAccessibleChannel(String id) throws DiscordApiError {
    StoredChannel channel = channels.get(id);
    if (channel == null) {
      throw new DiscordApiError(404, 10003, "Unknown Channel");
    }
    if (channel.hidden) {
      throw new DiscordApiError(403, 50001, "Missing Access");
    }
    return channel;
  }

  synchronized ObjectNode getMessage(String channel, String id) throws DiscordApiError {
    ObjectNode message = getAccessibleChannel(channel).messages.get(Long.parseLong(id));
    if (message == null) {
      throw new DiscordApiError(404, 10008, "Unknown Message");
    }
    return message;
  }

  synchronized void setRoles(String user, List<String> roleIds) {
    rolesByUser.put(user, roleIds);
  }

  synchronized ObjectNode getMember(String user) {
    return Json.createObject()
        .putNull("nick")
        .put("joined_at", JOINED_AT)
        .set("roles", Json.tree(rolesByUser.getOrDefault(user, List.of())));
  }

  private static ObjectNode createRole(String id) {
    ObjectNode role =
        Json.createObject()
            .put("id", id)
            .put("name", "role")
            .put("position", 0)
            .put("permissions", "0");
    return role.set("colors", Json.createObject().put("primary_color", 0));
  }

  synchronized JsonNode getGuild() {
    ObjectNode guild =
        Json.createObject()
            .put("id", FakeDiscord.GUILD)
            .put("name", "Team")
            .put("joined_at", JOINED_AT)
            .put("member_count", 1)
            .put("premium_progress_bar_enabled", false)
            .put("afk_timeout", 300);
    // JDA parses every event, and drops one that lacks a required field.
    List.of("guild_scheduled_events", "emojis", "voice_states").forEach(guild::putArray);
    guild
        .putArray("members")
        .add(getMember(FakeDiscord.BOT).set("user", createUser(FakeDiscord.BOT)));
    ArrayNode roles = guild.putArray("roles").add(createRole(FakeDiscord.GUILD));
    roles.add(
        createRole(FakeDiscord.BOT_ROLE)
            .set("tags", Json.createObject().put("bot_id", FakeDiscord.BOT)));
    ArrayNode channels = guild.putArray("channels");
    ArrayNode threads = guild.putArray("threads");
    for (StoredChannel channel : this.channels.values()) {
      if (channel.type != PRIVATE && !channel.archived) {
        (channel.type == THREAD ? threads : channels).add(channel.toJson());
      }
    }
    return guild;
  }

  /** Returns a page of history, newest first, as {@code GET /channels/{id}/messages} does. */
  synchronized JsonNode getHistory(String id, Map<String, String> query) throws DiscordApiError {
    int limit = Integer.parseInt(query.getOrDefault("limit", "50"));
    String after = query.get("after");
    String before = query.get("before");
    if (limit < 1 || limit > 100 || (after != null && before != null)) {
      throw DiscordApiError.invalidFormBody("invalid history query " + query);
    }
    var messages = getAccessibleChannel(id).messages;
    if (after != null) {
      return Json.tree(
          messages.tailMap(Long.parseLong(after), false).values().stream()
              .limit(limit)
              .toList()
              .reversed());
    }
    long end = before == null ? Long.MAX_VALUE : Long.parseLong(before);
    return Json.tree(
        messages.headMap(end, false).descendingMap().values().stream().limit(limit).toList());
  }
}
