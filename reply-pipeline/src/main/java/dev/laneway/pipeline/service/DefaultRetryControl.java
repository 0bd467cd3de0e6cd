package dev.laneway.pipeline.service;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.RetryControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.intake.SessionRequestHandler;
import dev.laneway.pipeline.queue.MessageReopener;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Implements {@link RetryControl} as a request to the message's session. */
public final class DefaultRetryControl implements RetryControl {
  private final MessageReopener reopener;
  private final SessionRequestHandler requests;

  public DefaultRetryControl(MessageReopener reopener, SessionRequestHandler requests) {
    this.reopener = reopener;
    this.requests = requests;
  }

  @Override
  public Optional<String> findRefusal(Transaction transaction, StoredMessage message) {
    return reopener.findRefusal(transaction, message);
  }

  @Override
  public CompletableFuture<Boolean> retry(
      Transaction transaction, StoredMessage message, String requestedBy) {
    var request =
        new SessionRequest.Retry(
            message.number(), requireNonNull(message.state().endedAt()), requestedBy);
    return requests
        .executeOrForward(transaction, message.sessionKey(), request)
        .thenApply(result -> !result.messageIds().isEmpty());
  }
}
