package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.delivery.AccountOwnership;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.AccountId;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The accounts that this node sends for. {@link ClusterDeliveryService} adds and removes them. */
public final class ClusterAccountOwnership implements AccountOwnership {
  private final ClusterNotifier notifier;
  private final Set<AccountId> ownedAccounts = ConcurrentHashMap.newKeySet();

  public ClusterAccountOwnership(ClusterNotifier notifier) {
    this.notifier = notifier;
  }

  @Override
  public boolean isOwned(AccountId account) {
    return ownedAccounts.contains(account);
  }

  @Override
  public void notifyOwner(Transaction transaction, ChatKey chat) {
    notifier.send(transaction, new ClusterNotification.OutboxChanged(chat));
  }

  void add(AccountId account) {
    ownedAccounts.add(account);
  }

  void remove(AccountId account) {
    ownedAccounts.remove(account);
  }
}
