package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.AccountId;

/** Determines the accounts that this process sends for. It can store rows for any account. */
public interface AccountOwnership {
  /** The ownership of a process that has exclusive use of its store. */
  AccountOwnership ALL =
      new AccountOwnership() {
        @Override
        public boolean isOwned(AccountId account) {
          return true;
        }

        @Override
        public void notifyOwner(Transaction transaction, ChatKey chat) {
          throw new IllegalStateException("account " + chat.account() + " has no other owner");
        }
      };

  /** Returns true if this process sends for {@code account}. Thread-safe. */
  boolean isOwned(AccountId account);

  /** Notifies the owner of an account that {@code transaction} changes the rows of {@code chat}. */
  void notifyOwner(Transaction transaction, ChatKey chat);
}
