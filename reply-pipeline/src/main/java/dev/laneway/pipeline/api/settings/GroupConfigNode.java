package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.channel.RoomLayout;
import java.util.Map;

/**
 * A configured group chat with its nested chats from {@link RoomLayout#innerKey}, keyed by id or
 * {@code *}.
 */
public record GroupConfigNode(GroupConfig config, Map<String, GroupConfig> children) {}
