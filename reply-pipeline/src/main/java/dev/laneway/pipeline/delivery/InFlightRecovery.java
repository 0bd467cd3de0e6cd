package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.store.api.KeyValueTable;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.OutboxTable.ChatKey;
import java.util.Optional;

/**
 * Marks the rows that a previous process may have sent without storing the result. Only a chat's
 * head row can be in flight, and a clean shutdown records the head rows that are not.
 */
final class InFlightRecovery {
  private static final String CLEAN_SHUTDOWN_SCOPE = "outbox-signed-off/";

  private InFlightRecovery() {}

  /** Records that the head row of {@code chat} has no call in flight. */
  static void markCleanShutdown(Transaction transaction, ChatKey chat) {
    KeyValueTable values = transaction.tables().keyValues();
    transaction
        .tables()
        .outbox()
        .findFirstUnsent(chat.account(), chat.chat())
        .ifPresent(row ->
            values.put(
                CLEAN_SHUTDOWN_SCOPE + chat.account(), chat.chat(), Long.toString(row.number())));
  }

  /**
   * Marks the head row of {@code chat} uncertain, unless a clean shutdown recorded it. The record
   * applies once.
   */
  static void markHeadUncertain(Transaction transaction, ChatKey chat) {
    KeyValueTable values = transaction.tables().keyValues();
    String scope = CLEAN_SHUTDOWN_SCOPE + chat.account();
    Optional<Long> idleRow = values.get(scope, chat.chat()).map(Long::valueOf);
    idleRow.ifPresent(_ -> values.remove(scope, chat.chat()));
    OutboxTable table = transaction.tables().outbox();
    table
        .findFirstUnsent(chat.account(), chat.chat())
        .filter(row -> !idleRow.equals(Optional.of(row.number())))
        .filter(row -> row.status().state().isUnsent())
        .filter(row -> !(row.payload() instanceof Payload.Unrendered))
        .map(row ->
            row.with(
                row.status()
                    .markUncertain(
                        "the gateway stopped before a result was stored", transaction.now())))
        .ifPresent(table::update);
  }
}
