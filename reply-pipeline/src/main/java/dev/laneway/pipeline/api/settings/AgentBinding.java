package dev.laneway.pipeline.api.settings;

import dev.laneway.plugin.config.Setting;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One entry of {@code bindings}. The most specific matching entry selects a message's agent. */
public record AgentBinding(
    @Setting("The id of the agent that handles matching messages.") String agentId,
    @Setting("The conditions that a message must match.") Match match) {

  /** The conditions under which a binding applies. */
  public record Match(
      @Setting("The channel id.") String channel,
      @Setting("The account name; any if absent or \"*\".") @Nullable String accountId,
      @Setting("The id of the server or parent group.") @Nullable String guildId,
      @Setting("One user or group chat.") @Nullable Peer peer) {
    public Match {
      channel = channel.strip().toLowerCase(Locale.ROOT);
    }
  }

  /** One user or group chat. */
  public record Peer(
      @Setting("The peer's chat type.") Kind kind,
      @Setting("The id of the user or group chat.") String id) {}

  /** The chat type of a peer. */
  public enum Kind {
    DIRECT,
    GROUP,
    CHANNEL
  }
}
