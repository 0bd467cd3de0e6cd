package dev.laneway.runtime.privacy;

import dev.laneway.store.api.Store;
import dev.laneway.store.api.Tables;
import java.io.Writer;
import java.util.function.Predicate;

/**
 * Writes to a SQLite store that this process has locked. No state is in memory, so nothing has to
 * be stopped.
 */
record OfflineErasureHost(Store store) implements ErasureHost {
  private record OfflineWriter(Tables tables) implements Writer {
    @Override
    public Tables getTables() {
      return tables;
    }

    @Override
    public boolean tryLockSession(String sessionKey) {
      return true;
    }

    @Override
    public boolean tryDiscardRow(long outboxNumber) {
      return true;
    }

    @Override
    public void publishDeletion(String sessionKey) {}
  }

  @Override
  public boolean runTransaction(Predicate<Writer> task) {
    Store.WriteTransaction transaction = store.begin();
    try {
      boolean result = task.test(new OfflineWriter(transaction.tables()));
      transaction.commit();
      return result;
    } catch (RuntimeException e) {
      transaction.rollback();
      throw e;
    }
  }

  @Override
  public boolean cancelMessages(String senderId) {
    return true;
  }

  @Override
  public void releaseAgentResources() {}

  @Override
  public void purgeStore() {
    store.purgeDeletedRows();
  }
}
