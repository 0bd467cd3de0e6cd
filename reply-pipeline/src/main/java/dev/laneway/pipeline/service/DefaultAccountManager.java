package dev.laneway.pipeline.service;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.pipeline.account.AccountRegistry;
import dev.laneway.pipeline.account.CachedOutletChannel;
import dev.laneway.pipeline.account.ConnectedAccount;
import dev.laneway.pipeline.admit.AdmissionController;
import dev.laneway.pipeline.api.AccountManager;
import dev.laneway.pipeline.api.AccountStatus;
import dev.laneway.pipeline.api.StoredChannelState;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.GroupConfigNode;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.delivery.Outbox;
import dev.laneway.pipeline.intake.AccountInbox;
import dev.laneway.pipeline.intake.InboundInterceptor;
import dev.laneway.pipeline.intake.InboundProcessor;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.MessageSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Creates each account's channel with its {@link ChannelContext}, and tracks its status. */
public final class DefaultAccountManager implements AccountManager {
  private final TransactionLoop loop;
  private final Store store;
  private final Time time;
  private final Node node;
  private final AccountRegistry accounts;
  private final InboundProcessor inbound;
  private final SessionRequestHandler requests;
  private final Outbox outbox;
  private final Conversations conversations;
  private final CommandRegistry commands;
  private final InboundInterceptor interceptor;
  private final Supplier<PipelineSettings> settings;
  private final Map<AccountId, AccountHealth> healthByAccount = new ConcurrentHashMap<>();

  public DefaultAccountManager(
      TransactionLoop loop,
      Store store,
      Time time,
      Node node,
      AccountRegistry accounts,
      InboundProcessor inbound,
      SessionRequestHandler requests,
      Outbox outbox,
      Conversations conversations,
      CommandRegistry commands,
      InboundInterceptor interceptor,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.interceptor = interceptor;
    this.settings = settings;
    this.store = store;
    this.time = time;
    this.node = node;
    this.accounts = accounts;
    this.inbound = inbound;
    this.requests = requests;
    this.outbox = outbox;
    this.conversations = conversations;
    this.commands = commands;
  }

  @Override
  public <C extends Record> Channel connect(
      ChannelPlugin<C> plugin,
      C pluginConfig,
      String accountName,
      AccountConfig config,
      Map<String, GroupConfigNode> groups,
      Endpoints endpoints,
      NetworkSettings network) {
    var account = new AccountId(plugin.id(), accountName);
    accounts.find(account).ifPresent(ConnectedAccount::closeChannel);
    var health = new AccountHealth(account, time);
    healthByAccount.put(account, health);
    var context =
        new ChannelContext(
            accountName,
            new AccountInbox(account, loop, accounts, inbound, interceptor, requests, outbox),
            new StoredChannelState(StoredChannelState.getScope(account), store, loop),
            health,
            endpoints,
            plugin.needsAllSessions()
                ? conversations
                : new ChannelConversations(conversations, plugin.id(), settings),
            commands.listCommands(),
            time,
            network);
    try {
      Channel channel =
          node.createChannel(
              account,
              () -> CachedOutletChannel.wrap(plugin.create(pluginConfig, context)),
              health);
      accounts.put(ConnectedAccount.create(account, plugin, channel, health, config, groups));
      return channel;
    } catch (RuntimeException | LinkageError e) {
      accounts.remove(account);
      health.reportStartFailure(e);
      throw e;
    } finally {
      notifyOutbox(account);
    }
  }

  @Override
  public Inbox openGatewayInbox(AccountId account) {
    var channel = new GatewayChannel();
    // The shared registry lists only the accounts that are configured, reported and locked by a
    // node.
    var registry = new AccountRegistry();
    registry.put(
        ConnectedAccount.create(
            account,
            channel,
            channel,
            new AccountHealth(account, time),
            AccountConfig.DEFAULTS,
            Map.of()));
    return new AccountInbox(account, loop, registry, inbound, interceptor, requests, outbox);
  }

  @Override
  public Runnable prepareConfiguration(
      AccountId account, AccountConfig config, Map<String, GroupConfigNode> groups) {
    Optional<ConnectedAccount> prepared =
        accounts
            .find(account)
            .map(previous ->
                ConnectedAccount.create(
                    account,
                    previous.plugin(),
                    previous.channel(),
                    previous.health(),
                    config,
                    groups));
    return () -> {
      prepared.ifPresent(accounts::replaceIfSameChannel);
      notifyOutbox(account);
    };
  }

  @Override
  public void disconnect(AccountId account) {
    accounts.find(account).ifPresent(ConnectedAccount::closeChannel);
    accounts.remove(account);
    healthByAccount.remove(account);
    notifyOutbox(account);
  }

  @Override
  public void reportStartFailure(AccountId account, Throwable failure) {
    requireNonNull(healthByAccount.get(account)).reportStartFailure(failure);
  }

  @Override
  public List<AccountStatus> listStatuses() {
    return healthByAccount.values().stream()
        .map(AccountHealth::getStatus)
        .sorted(Comparator.comparing(status -> status.account().toString()))
        .toList();
  }

  @Override
  public boolean canSend(AccountId account) {
    return accounts.canSend(account);
  }

  @Override
  public boolean isAuthorized(Transaction transaction, MessageSource source) {
    return accounts
        .find(source.account())
        .map(connected -> AdmissionController.isStillAuthorized(transaction, connected, source))
        .orElse(true);
  }

  private void notifyOutbox(AccountId account) {
    loop.post(_ -> outbox.onAccountChanged(account));
  }
}
