package dev.laneway.plugin.channel;

import dev.laneway.plugin.Finding;
import dev.laneway.plugin.config.Setting;
import dev.laneway.plugin.network.NetworkSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The entry point of a channel plugin, loaded with {@link java.util.ServiceLoader}. Every plugin is
 * instantiated at start-up, so this class should not reference SDK types.
 *
 * @param <C> the record that {@code channels.<id>} is bound to; see {@link Setting}. It excludes
 *     the keys common to all channels, such as {@code dmPolicy} and {@code accounts}
 */
public interface ChannelPlugin<C extends Record> {
  /**
   * Returns the identifier used in the configuration, session keys and sender ids. It consists of
   * lower-case letters.
   */
  String id();

  /** Returns the key of the section under {@code channels}: {@link #id}, possibly in camel case. */
  default String getConfigKey() {
    return id();
  }

  Class<C> configType();

  /**
   * Returns the instance that the gateway uses instead of this one, for a plugin that needs local
   * files. It is called once, at start-up.
   *
   * @param directory the plugin's private directory, which it must create before use. Unlike {@link
   *     ChannelState}, it is not in backups or shared between nodes
   */
  default ChannelPlugin<C> withDirectory(Path directory) {
    return this;
  }

  /** Returns the account's interactive login, if the platform needs one. */
  default Optional<ChannelLogin> createLogin(C config) {
    return Optional.empty();
  }

  /** Creates the channel of one account. It must not connect before {@link Channel#start}. */
  Channel create(C config, ChannelContext context);

  /** Returns true if the channel is enabled even without a configuration section. */
  default boolean onWithoutConfig(Map<String, String> environment) {
    return false;
  }

  /**
   * Returns true if the senders are authenticated clients of the gateway's server, who select their
   * own session keys. Allowlists and bindings do not apply to such a channel.
   */
  default boolean usesServerAuthentication() {
    return false;
  }

  /**
   * Returns true if the channel must access the sessions of other channels. Otherwise {@link
   * ChannelContext#conversations} and {@link Conversation.Named} are limited to keys of the form
   * {@code agent:<agent>:<id>:...}.
   */
  default boolean needsAllSessions() {
    return usesServerAuthentication();
  }

  /** Returns the configuration keys under which the platform's group chats are listed. */
  default RoomLayout roomLayout() {
    return RoomLayout.flat("groups");
  }

  /** Returns the platform's default debounce interval. {@code debounceMsByChannel} overrides it. */
  default Optional<Duration> defaultDebounce() {
    return Optional.empty();
  }

  /** Converts the allowlist entry {@code configuredId} to a {@link Sender#id}. */
  default String normalizeSenderId(String configuredId) {
    return configuredId;
  }

  /**
   * Returns the keys of one account's {@link ChannelState} that belong to a sender, such as their
   * encryption keys. {@code laneway users erase} removes them, also while the channel is stopped.
   *
   * @param senderId a {@link Sender#id}
   * @param stateReader behaves like {@link ChannelState#withPrefix}
   */
  default Set<String> findSenderStateKeys(
      String senderId, Function<String, Map<String, String>> stateReader) {
    return Set.of();
  }

  /**
   * Verifies credentials and permissions with read-only platform calls.
   *
   * @param running true if a gateway is currently using this account
   */
  default List<Finding> diagnose(C config, boolean running) {
    return List.of();
  }

  /**
   * Like {@link #diagnose(Record, boolean)}, which it calls by default, for a plugin that applies
   * the account's {@code network} settings. The gateway calls this overload.
   */
  default List<Finding> diagnose(C config, boolean running, NetworkSettings network) {
    return diagnose(config, running);
  }
}
