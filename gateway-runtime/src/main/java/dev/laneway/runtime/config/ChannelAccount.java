package dev.laneway.runtime.config;

import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.ChannelLogin;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.RoomLayout;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.store.model.AccountId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One enabled account of a channel.
 *
 * @param groups the group chats by id, structured by the plugin's {@link RoomLayout}
 * @param pluginConfig the plugin-specific keys of the section
 */
public record ChannelAccount<C extends Record>(
    ChannelPlugin<C> plugin,
    String account,
    AccountConfig accountConfig,
    Map<String, GroupConfigNode> groups,
    C pluginConfig,
    NetworkConfig.AccountOverride networkOverride) {

  public static final String DEFAULT_ACCOUNT = "default";

  /** Returns true if the gateway's server, not a platform, authenticates this account's senders. */
  public boolean usesServerAuthentication() {
    return plugin.usesServerAuthentication();
  }

  public AccountId toAccountId() {
    return new AccountId(plugin.id(), account);
  }

  /** Returns {@code channel/account}, or only the channel id for the default account. */
  public String getDisplayName() {
    return account.equals(DEFAULT_ACCOUNT) ? plugin.id() : plugin.id() + "/" + account;
  }

  /** Returns the dotted path of the account's section. */
  public String getKeyPath() {
    return "channels."
        + plugin.getConfigKey()
        + (account.equals(DEFAULT_ACCOUNT) ? "" : ".accounts." + account);
  }

  public Optional<ChannelLogin> createLogin() {
    return plugin.createLogin(pluginConfig);
  }

  public List<Finding> diagnose(boolean running, NetworkSettings network) {
    return plugin.diagnose(pluginConfig, running, networkOverride.applyTo(network));
  }
}
