package dev.laneway.runtime;

import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.runtime.config.ChannelAccount;
import dev.laneway.store.model.AccountId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reconciles the connected accounts with the configuration. A failure of one account does not
 * affect the others.
 */
final class ChannelManager {
  private static final Logger log = LoggerFactory.getLogger(ChannelManager.class);

  private final AccountManager accountManager;
  private final Endpoints endpoints;
  private final Set<AccountId> configuredAccounts = new HashSet<>();

  private final Map<AccountId, ConnectionSettings> runningSettings = new HashMap<>();

  /** The settings whose change requires a new channel. */
  private record ConnectionSettings(Record pluginConfig, NetworkSettings network) {}

  ChannelManager(AccountManager accountManager, Endpoints endpoints) {
    this.accountManager = accountManager;
    this.endpoints = endpoints;
  }

  /**
   * Returns an action that replaces the access and delivery settings of the connected accounts. The
   * action does not block, reconnect or run plugin code.
   */
  Runnable prepareAccountSettings(List<ChannelAccount<?>> accounts) {
    List<Runnable> updates =
        accounts.stream()
            .map(account ->
                accountManager.prepareConfiguration(
                    account.toAccountId(), account.accountConfig(), account.groups()))
            .toList();
    return () -> updates.forEach(Runnable::run);
  }

  /**
   * Closes the channels of removed accounts, and creates those that are new, failed to start, or
   * have different plugin-specific or network settings.
   *
   * @return an action that starts the created channels
   */
  Runnable reconcileAccounts(List<ChannelAccount<?>> accounts, NetworkSettings network) {
    var removedAccounts = new HashSet<>(configuredAccounts);
    accounts.forEach(account -> removedAccounts.remove(account.toAccountId()));
    for (AccountId id : removedAccounts) {
      accountManager.disconnect(id);
      configuredAccounts.remove(id);
      runningSettings.remove(id);
      log.info("Account {} was removed from the configuration and is disconnected", id);
    }
    var startActions = new ArrayList<Runnable>();
    for (ChannelAccount<?> account : accounts) {
      configuredAccounts.add(account.toAccountId());
      var settings =
          new ConnectionSettings(
              account.pluginConfig(), account.networkOverride().applyTo(network));
      if (!settings.equals(runningSettings.get(account.toAccountId()))) {
        runningSettings.remove(account.toAccountId());
        runOrReportFailure(account, () -> startActions.add(createChannel(account, settings)));
      }
    }
    return () -> startActions.forEach(Runnable::run);
  }

  private <C extends Record> Runnable createChannel(
      ChannelAccount<C> account, ConnectionSettings settings) {
    Channel channel =
        accountManager.connect(
            account.plugin(),
            account.pluginConfig(),
            account.account(),
            account.accountConfig(),
            account.groups(),
            endpoints,
            settings.network());
    return () ->
        runOrReportFailure(
            account,
            () -> {
              channel.start();
              runningSettings.put(account.toAccountId(), settings);
            });
  }

  private void runOrReportFailure(ChannelAccount<?> account, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | LinkageError e) {
      accountManager.reportStartFailure(account.toAccountId(), e);
      log.debug("Account {} failed to start", account.toAccountId(), e);
    }
  }
}
