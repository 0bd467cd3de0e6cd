package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.model.DeliveryTarget;
import java.util.function.Consumer;

/** A rendered reply that {@code sender} stores as {@code rowCount} outbox rows. */
public record OutboxReply(DeliveryTarget target, int rowCount, Consumer<Transaction> sender)
    implements DeliveryService.RenderedReply {
  @Override
  public void prefetch(Transaction transaction) {
    OutboxWriter.prefetch(transaction, target, rowCount);
  }

  @Override
  public void send(Transaction transaction) {
    sender.accept(transaction);
  }
}
