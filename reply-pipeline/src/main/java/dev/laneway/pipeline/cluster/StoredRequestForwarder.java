package dev.laneway.pipeline.cluster;

import dev.laneway.pipeline.api.CollateralRollbackException;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.intake.ForwardedRequestException;
import dev.laneway.pipeline.intake.RejectionRecorder;
import dev.laneway.pipeline.intake.RequestForwarder;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.queue.Timers;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Forwards requests through the database, and matches their results to the waiting callers. */
public final class StoredRequestForwarder implements RequestForwarder {
  /** Longer than a stalled node keeps its locks, so that the session's next owner can respond. */
  private static final long RESULT_TIMEOUT_MILLIS = 20_000;

  private static final Stopped NO_CHANGE = new Stopped(List.of(), false);

  private final TransactionLoop loop;
  private final ClusterNotifier notifier;
  private final RemoteMessageTracker remoteMessages;
  private final RejectionRecorder rejections;
  private final Map<Long, RuntimeException> failuresByRequest = new HashMap<>();
  private final Map<Long, CompletableFuture<Stopped>> resultsByRequest = new HashMap<>();

  public StoredRequestForwarder(
      TransactionLoop loop,
      ClusterNotifier notifier,
      RemoteMessageTracker remoteMessages,
      RejectionRecorder rejections) {
    this.rejections = rejections;
    this.loop = loop;
    this.notifier = notifier;
    this.remoteMessages = remoteMessages;
  }

  @Override
  public CompletableFuture<Stopped> forward(
      Transaction transaction, String sessionKey, SessionRequest request) {
    long number = transaction.tables().cluster().addRequest(sessionKey, request);
    notifier.send(transaction, new ClusterNotification.RequestPending(sessionKey));
    CompletableFuture<Stopped> result = new CompletableFuture<>();
    if (request instanceof SessionRequest.Deliver(AdmittedMessage message, _)) {
      transaction.afterCommit(() -> remoteMessages.trackMessage(message));
    } else if (hasResult(request)) {
      transaction.afterCommit(() -> awaitResult(number, result));
    }
    return result;
  }

  @Override
  public void drainRequests(
      Transaction transaction, String sessionKey, Function<SessionRequest, Stopped> executor) {
    transaction
        .tables()
        .cluster()
        .takeRequests(sessionKey)
        .forEach((number, request) ->
            transaction.runCatching(() -> executeRequest(transaction, number, request, executor)));
  }

  /**
   * Skips a request that has thrown before, because it would otherwise block its session forever.
   */
  private void executeRequest(
      Transaction transaction,
      long number,
      SessionRequest request,
      Function<SessionRequest, Stopped> executor) {
    RuntimeException earlierFailure = failuresByRequest.get(number);
    Stopped result = NO_CHANGE;
    if (earlierFailure == null) {
      transaction.onRollback(cause -> {
        if (!(cause instanceof StoreException || cause instanceof CollateralRollbackException)) {
          failuresByRequest.put(number, cause);
        }
      });
      try {
        result = executor.apply(request);
      } catch (RuntimeException e) {
        throw e instanceof StoreException ? e : new ForwardedRequestException(e);
      }
    } else {
      transaction.afterCommit(() -> failuresByRequest.remove(number));
      if (request instanceof SessionRequest.Deliver(AdmittedMessage message, _)) {
        rejections.recordFailedDelivery(transaction, message, earlierFailure);
      }
    }
    if (hasResult(request)) {
      var completed = new ClusterNotification.RequestCompleted(number, result);
      notifier.send(transaction, completed);
      transaction.afterCommit(() -> completeRequest(completed));
    }
  }

  @Override
  public Optional<String> findForwardedSession(Transaction transaction, MessageKey message) {
    return transaction.tables().cluster().findSessionOfForwardedMessage(message);
  }

  void completeRequest(ClusterNotification.RequestCompleted completed) {
    Optional.ofNullable(resultsByRequest.get(completed.number()))
        .ifPresent(result -> result.complete(completed.result()));
  }

  private static boolean hasResult(SessionRequest request) {
    return !(request instanceof SessionRequest.Deliver
        || request instanceof SessionRequest.EnqueueStored
        || request instanceof SessionRequest.RefundAttempt);
  }

  private void awaitResult(long number, CompletableFuture<Stopped> result) {
    resultsByRequest.put(number, result);
    Timers.Timer timeout =
        loop.timers()
            .schedule(
                RESULT_TIMEOUT_MILLIS,
                () ->
                    result.completeExceptionally(
                        new StoreException(
                            "The request is stored, but the node that owns the session has not responded within %d s"
                                .formatted(RESULT_TIMEOUT_MILLIS / 1000))));
    result.whenComplete((_, _) -> {
      timeout.cancel();
      resultsByRequest.remove(number);
    });
  }
}
