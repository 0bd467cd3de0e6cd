package dev.laneway.pipeline.api;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import java.util.List;
import java.util.Map;

/** Connects channel accounts to the pipeline. Thread-safe. */
public interface AccountManager {
  /**
   * Creates an account's channel, closing any previous one. The caller starts the channel.
   *
   * @param groups the configured group chats, by id or {@code *}
   */
  <C extends Record> Channel connect(
      ChannelPlugin<C> plugin,
      C pluginConfig,
      String accountName,
      AccountConfig config,
      Map<String, GroupConfigNode> groups,
      Endpoints endpoints,
      NetworkSettings network);

  /** Creates an account's channel with {@link NetworkSettings#DEFAULT}. */
  default <C extends Record> Channel connect(
      ChannelPlugin<C> plugin,
      C pluginConfig,
      String accountName,
      AccountConfig config,
      Map<String, GroupConfigNode> groups,
      Endpoints endpoints) {
    return connect(
        plugin, pluginConfig, accountName, config, groups, endpoints, NetworkSettings.DEFAULT);
  }

  /**
   * Returns an inbox for requests that the gateway's own server has authenticated. Its messages
   * have no rate limit, and only an admin's can be commands.
   *
   * @param account an account of {@link AccountId#GATEWAY_CHANNEL}
   */
  Inbox openGatewayInbox(AccountId account);

  /** Replaces a connected account's access and delivery settings without reconnecting it. */
  default void configure(
      AccountId account, AccountConfig config, Map<String, GroupConfigNode> groups) {
    prepareConfiguration(account, config, groups).run();
  }

  /**
   * Runs the plugin code of {@link #configure}, and returns the rest, which can run in a
   * transaction.
   */
  Runnable prepareConfiguration(
      AccountId account, AccountConfig config, Map<String, GroupConfigNode> groups);

  /** Closes an account's channel. Its stored messages still run, and their replies stay queued. */
  void disconnect(AccountId account);

  /** Records in the account's status that its plugin threw {@code failure} while starting. */
  void reportStartFailure(AccountId account, Throwable failure);

  /** Returns the status of each account, in order of name. */
  List<AccountStatus> listStatuses();

  /** Returns true if the account is connected and its channel has an {@link Outlet}. */
  boolean canSend(AccountId account);

  /**
   * Returns true if the current access rules still admit {@code source}, or if its account is not
   * connected. Platform roles are those that were stored with the source.
   */
  boolean isAuthorized(Transaction transaction, MessageSource source);
}
