package dev.laneway.pipeline.api;

import dev.laneway.store.model.StoredMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs failed messages again. */
public interface RetryControl {
  /** Returns why {@code message} cannot be retried, as a clause that its sender may see. */
  Optional<String> findRefusal(Transaction transaction, StoredMessage message);

  /**
   * Reopens the failed {@code message}, with the other fragments of its group, on whichever node
   * owns its session. The result is false if a refusal applies there, or if the failure in {@code
   * message} is no longer its current outcome. Repeated calls with one {@code message} therefore
   * run it once.
   *
   * @param requestedBy the requester, as {@code why} shows it
   */
  CompletableFuture<Boolean> retry(
      Transaction transaction, StoredMessage message, String requestedBy);
}
