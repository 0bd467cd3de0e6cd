package dev.laneway.plugin.session;

import java.util.Locale;
import java.util.Optional;

/**
 * A parsed session key. Its stored form, {@link #toString}, is {@code agent:<agentId>:<scope>}.
 *
 * @param scope identifies the conversation among the agent's, such as {@code telegram:direct:42}
 */
public record SessionKey(String agentId, String scope) {
  private static final String PREFIX = "agent";

  /** Parses a key, ignoring the case of its prefix and agent id. Empty if it names no agent. */
  public static Optional<SessionKey> parse(String key) {
    String[] parts = key.split(":", 3);
    return parts.length == 3 && parts[0].equalsIgnoreCase(PREFIX)
        ? Optional.of(new SessionKey(parts[1].toLowerCase(Locale.ROOT), parts[2]))
        : Optional.empty();
  }

  /**
   * Parses a client-supplied {@code key}. One that names no agent belongs to {@code
   * defaultAgentId}.
   */
  public static SessionKey resolve(String key, String defaultAgentId) {
    return parse(key.strip()).orElseGet(() -> new SessionKey(defaultAgentId, key.strip()));
  }

  /** Returns the key of a session below this one, such as a thread's. */
  public SessionKey withSuffix(String suffix) {
    return new SessionKey(agentId, scope + ":" + suffix);
  }

  @Override
  public String toString() {
    return PREFIX + ":" + agentId + ":" + scope;
  }

  /** Returns true if the scope begins with the channel id {@code channel}. */
  public boolean belongsToChannel(String channel) {
    return scope.startsWith(channel + ":");
  }
}
