package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.account.ChatMigrations;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.channel.Address;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxRow.Status;
import dev.laneway.store.api.OutboxTable.ChatKey;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageSource;
import java.util.ArrayList;
import java.util.List;

/** Appends replies to the outbox table and reloads the queues that they change. */
final class OutboxWriter {
  private final ChatSchedulerRegistry schedulers;

  OutboxWriter(ChatSchedulerRegistry schedulers) {
    this.schedulers = schedulers;
  }

  /** Prefetches what {@link #enqueue} reads. */
  static void prefetch(Transaction transaction, DeliveryTarget target, int rowCount) {
    MessageSource source = target.source();
    ChatMigrations.prefetchOriginalChat(
        transaction.tables(), source.account(), source.address().chat());
    transaction.tables().outbox().prefetchNumbers(rowCount);
  }

  /** Inserts a reply's rows and returns their numbers. */
  List<Long> enqueue(Transaction transaction, DeliveryTarget target, List<Payload> payloads) {
    MessageSource source = target.source();
    // Recovery precedes the insert, because it would mark a new head row uncertain.
    schedulers.ensureRecovered(transaction, source.account());
    Address address = resolveQueueAddress(transaction, source);
    Status pending =
        Status.pending(transaction.now(), transaction.now().plus(ChatOutboxQueue.ROW_TTL));
    List<Long> rowNumbers = new ArrayList<>();
    for (Payload payload : payloads) {
      OutboxRow row =
          new OutboxRow(
              0,
              target.messageNumber(),
              target.sessionKey(),
              source.account(),
              address,
              target.fromUser() ? source.id() : null,
              rowNumbers.isEmpty(),
              payload,
              transaction.now(),
              pending);
      rowNumbers.add(transaction.tables().outbox().insert(row));
    }
    schedulers.reloadQueue(transaction, new ChatKey(source.account(), address.chat()));
    return rowNumbers;
  }

  /**
   * Returns the original address while a migrated chat still has rows under it, which preserves
   * their order.
   */
  private static Address resolveQueueAddress(Transaction transaction, MessageSource source) {
    Address address = source.address();

    String originalChat =
        ChatMigrations.getOriginalChat(transaction.tables(), source.account(), address.chat());
    return !originalChat.equals(address.chat())
            && transaction
                .tables()
                .outbox()
                .findFirstUnsent(source.account(), originalChat)
                .isPresent()
        ? new Address(originalChat, address.thread())
        : address;
  }
}
