package dev.laneway.pipeline.api;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.model.DeliveryTarget;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Transactional operations on the outbox. */
public interface OutboxControl {
  /** The result of an operator's request about one row. */
  enum Result {
    DONE,
    NOT_FOUND,
    ALREADY_SENT,
    /** A send of the row is in flight, so the row cannot be changed yet. */
    IN_FLIGHT
  }

  /** Observes the send attempts of this node. */
  @FunctionalInterface
  interface SendListener {
    /**
     * Called on the writer thread after an attempt's result has committed. It must not block.
     *
     * @param row the row as it was before the attempt
     * @param failure null if the platform accepted the row
     */
    void onSendAttempted(
        OutboxRow row, Instant startedAt, Instant endedAt, @Nullable Failure failure);
  }

  /** Registers {@code listener} for the life of the pipeline. Thread-safe. */
  void addSendListener(SendListener listener);

  /** Queues Markdown and files behind the chat's unsent rows. */
  void send(
      Transaction transaction, DeliveryTarget target, String markdown, List<StoredFile> files);

  /**
   * Makes one attempt to send {@code markdown} without storing it, for use while the store cannot
   * be written. It blocks, so the writer thread must not call it.
   */
  void sendUnstored(DeliveryTarget target, String markdown, Instant now)
      throws ChannelException, InterruptedException;

  /** Queues an unsent or undeliverable row for another attempt, with a new expiry time. */
  Result retry(Transaction transaction, long rowNumber);

  /** Marks an unsent or undeliverable row as discarded. It stays stored and can be retried. */
  Result discard(Transaction transaction, long rowNumber);

  /** Lists the accounts whose sends are failing; empty if there are none. */
  List<SendHealth> listFailingSends(Transaction transaction);

  /** Discards the unsent rows of a session that match {@code filter}, and returns their count. */
  int discardUnsent(
      Transaction transaction, String sessionKey, Predicate<OutboxRow> filter, String reason);
}
