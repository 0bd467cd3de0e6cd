package dev.laneway.pipeline.account;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.store.model.AccountId;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An account's channel and configuration.
 *
 * @param groups the configured group chats, by id or {@code *}
 */
public record ConnectedAccount(
    AccountId id,
    ChannelPlugin<?> plugin,
    Channel channel,
    AccountHealth health,
    AccountConfig config,
    Map<String, GroupConfigNode> groups,
    ChannelTraits traits,
    AllowlistIds allowlistIds) {
  private static final Logger log = LoggerFactory.getLogger(ConnectedAccount.class);

  /** Creates an account. It calls plugin code, so it must not run in a transaction. */
  public static ConnectedAccount create(
      AccountId id,
      ChannelPlugin<?> plugin,
      Channel channel,
      AccountHealth health,
      AccountConfig config,
      Map<String, GroupConfigNode> groups) {
    return new ConnectedAccount(
        id,
        plugin,
        channel,
        health,
        config,
        groups,
        ChannelTraits.read(plugin, channel),
        AllowlistIds.normalize(id, plugin, config, groups));
  }

  /** Closes the channel, and logs any exception that its plugin throws. */
  public void closeChannel() {
    try {
      channel.close();
    } catch (RuntimeException e) {
      log.warn("The channel of {} threw an exception while closing", id, e);
    }
  }
}
