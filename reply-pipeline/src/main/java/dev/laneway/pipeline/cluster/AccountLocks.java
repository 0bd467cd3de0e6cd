package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.account.AccountHealth;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.store.api.ClusterTable;
import dev.laneway.store.model.AccountId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Elects one node to receive and send for each account, and another if that node fails. */
public final class AccountLocks {
  private static final Logger log = LoggerFactory.getLogger(AccountLocks.class);

  private final TransactionLoop loop;
  private final ClusterDeliveryService delivery;
  private final Executor blockingExecutor;
  private final Map<AccountId, LeaderOnlyChannel> startedChannels = new LinkedHashMap<>();
  private final Map<AccountId, LeaderOnlyChannel> lockedChannels = new LinkedHashMap<>();

  /** The accounts that were handed over and whose locks are released after that transaction. */
  private final Set<AccountId> releasing = new HashSet<>();

  AccountLocks(TransactionLoop loop, ClusterDeliveryService delivery, Executor blockingExecutor) {
    this.loop = loop;
    this.delivery = delivery;
    this.blockingExecutor = blockingExecutor;
  }

  Channel wrapChannel(AccountId account, Supplier<Channel> factory, AccountHealth health) {
    Channel channel = factory.get();
    if (channel.outlet().isEmpty()) {
      return channel;
    }
    return new LeaderOnlyChannel(
        channel,
        factory,
        health,
        started ->
            loop.post(transaction -> {
              startedChannels.put(account, started);
              acquireAccount(transaction, account, started);
            }),
        closed -> loop.post(_ -> startedChannels.remove(account, closed)));
  }

  /** Acquires and releases locks. Releasing only here keeps a reloaded account on its node. */
  void reconcileLocks(Transaction transaction) {
    for (AccountId account : List.copyOf(lockedChannels.keySet())) {
      if (!startedChannels.containsKey(account) && !delivery.isSending(account)) {
        releaseAccount(transaction, account);
      }
    }
    startedChannels.forEach((account, channel) -> acquireAccount(transaction, account, channel));
  }

  private void acquireAccount(
      Transaction transaction, AccountId account, LeaderOnlyChannel channel) {
    if (releasing.contains(account)
        || (!lockedChannels.containsKey(account)
            && !transaction.tables().cluster().tryLock(ClusterTable.Lock.forAccount(account)))) {
      return;
    }
    if (!channel.equals(lockedChannels.put(account, channel))) {
      channel.becomeLeader(blockingExecutor, () -> loop.post(next -> startSending(next, account)));
    }
  }

  private void startSending(Transaction transaction, AccountId account) {
    if (lockedChannels.containsKey(account) && !delivery.isOwned(account)) {
      log.info("This node now serves {}", account);
      delivery.acquireAccount(transaction, account);
    }
  }

  /** Releases the lock in a later transaction, so that the next holder reads the last write. */
  private void releaseAccount(Transaction transaction, AccountId account) {
    lockedChannels.remove(account);
    releasing.add(account);
    Runnable scheduleUnlock = () -> loop.post(next -> unlock(next, account));
    transaction.afterCommit(scheduleUnlock);
    transaction.onRollback(_ -> scheduleUnlock.run());
    delivery.handOverAccount(transaction, account);
  }

  private void unlock(Transaction transaction, AccountId account) {
    if (releasing.remove(account)) {
      transaction.tables().cluster().unlock(ClusterTable.Lock.forAccount(account));
    }
  }

  /** Stops serving all accounts, because the lost connection held their locks. */
  void onConnectionLost() {
    lockedChannels.forEach((account, channel) -> {
      delivery.releaseAccount(account);
      channel.becomeStandby(blockingExecutor);
    });
    lockedChannels.clear();
    releasing.clear();
  }
}
