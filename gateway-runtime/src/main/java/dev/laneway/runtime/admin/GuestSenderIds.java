package dev.laneway.runtime.admin;

import dev.laneway.plugin.channel.ChannelPlugin;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Converts between the server's client ids and sender ids.
 *
 * @param prefixes the sender id prefix of each channel whose senders the server authenticates
 */
public record GuestSenderIds(List<String> prefixes) {
  public static GuestSenderIds from(Collection<ChannelPlugin<?>> plugins) {
    return new GuestSenderIds(
        plugins.stream()
            .filter(ChannelPlugin::usesServerAuthentication)
            .map(plugin -> plugin.id() + ":")
            .toList());
  }

  /**
   * Returns the client id in {@code senderId}, or empty if a platform authenticates that sender.
   */
  public Optional<String> findClientId(String senderId) {
    return prefixes.stream()
        .filter(senderId::startsWith)
        .findFirst()
        .map(prefix -> senderId.substring(prefix.length()));
  }

  List<String> listSenderIds(String clientId) {
    return prefixes.stream().map(prefix -> prefix + clientId).toList();
  }
}
