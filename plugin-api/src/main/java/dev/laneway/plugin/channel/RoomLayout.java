package dev.laneway.plugin.channel;

import org.jspecify.annotations.Nullable;

/**
 * The configuration keys for the two levels of {@link Conversation.Room#path}.
 *
 * @param key the key of the first level, such as {@code guilds}
 * @param innerKey the key of the second level, such as {@code channels}; null if there is none
 * @param innerListRestricts true if a non-empty second level acts as an allowlist
 */
public record RoomLayout(String key, @Nullable String innerKey, boolean innerListRestricts) {
  public static RoomLayout flat(String key) {
    return new RoomLayout(key, null, false);
  }
}
