package dev.laneway.background.support;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import java.util.concurrent.CompletableFuture;

/** An operation in a transaction that can be rejected. */
@FunctionalInterface
public interface RejectableRequest<T> {
  T execute(Transaction transaction) throws RequestRejectedException;

  /** Executes this request on the writer thread. A rejection fails the returned future. */
  default CompletableFuture<T> submitTo(TransactionLoop loop) {
    return loop.<CompletableFuture<T>>call(
            transaction -> {
              try {
                return CompletableFuture.completedFuture(execute(transaction));
              } catch (RequestRejectedException e) {
                return CompletableFuture.failedFuture(e);
              }
            })
        .thenCompose(result -> result);
  }
}
