package dev.laneway.runtime.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.laneway.background.schedule.CredentialRevocations;
import dev.laneway.pipeline.api.RetryControl;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.runtime.lifecycle.GatewayComponent;
import dev.laneway.store.api.CorruptRowException;
import dev.laneway.store.api.Store;
import dev.laneway.store.model.StoredMessage;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves {@code messages.retry} and {@code messages.retrySince}. */
final class RetryMethods implements GatewayComponent {
  private static final int PAGE_SIZE = 100;

  /**
   * The message to retry.
   *
   * @param failedAt if set, only the failure at that time is retried
   */
  record RetryParams(Long number, @Nullable Long failedAt) {}

  record SinceParams(Long since, long after) {}

  /** The result for one message. {@code refusal} is null if it was retried. */
  record Result(long number, @Nullable String refusal) {}

  /**
   * One page of results. {@code next} is the following page's {@code after}, or null on the last
   * page.
   */
  record Page(List<Long> retried, List<Result> refused, @Nullable Long next) {}

  private final AdminMethodRegistrar methods;
  private final TransactionLoop loop;
  private final RetryControl retries;
  private final CredentialRevocations revocations;
  private final Store store;

  RetryMethods(
      AdminMethodRegistrar methods,
      TransactionLoop loop,
      RetryControl retries,
      CredentialRevocations revocations,
      Store store) {
    this.methods = methods;
    this.loop = loop;
    this.retries = retries;
    this.revocations = revocations;
    this.store = store;
  }

  @Override
  public void registerEndpoints() {
    methods.registerMethod(
        "messages.retry",
        RetryParams.class,
        params ->
            retryMessage(params.number(), params.failedAt())
                .thenApply(RetryMethods::requireRetried));
    methods.registerMethod(
        "messages.retrySince",
        SinceParams.class,
        params ->
            methods
                .readAsync(tables ->
                    tables
                        .search()
                        .listFailedSince(
                            Instant.ofEpochMilli(params.since()), params.after(), PAGE_SIZE))
                .thenComposeAsync(this::retryPage, Thread::startVirtualThread));
  }

  private static AdminMethodRegistrar.NumberParams requireRetried(Result result) {
    if (result.refusal() != null) {
      throw AdminMethodRegistrar.createInvalidRequest(
          "Cannot retry message %d: %s.".formatted(result.number(), result.refusal()));
    }
    return new AdminMethodRegistrar.NumberParams(result.number());
  }

  /**
   * Submits the retries from one thread, so that each session queues them in their original order.
   */
  private CompletableFuture<Page> retryPage(List<Long> numbers) {
    List<CompletableFuture<Result>> futures =
        numbers.stream().map(number -> readAndSubmit(number, null)).toList();
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> {
          List<Result> results = futures.stream().map(CompletableFuture::join).toList();
          return new Page(
              results.stream()
                  .filter(result -> result.refusal() == null)
                  .map(Result::number)
                  .toList(),
              results.stream().filter(result -> result.refusal() != null).toList(),
              numbers.size() == PAGE_SIZE ? numbers.getLast() : null);
        });
  }

  private CompletableFuture<Result> retryMessage(long number, @Nullable Long failedAt) {
    return CompletableFuture.supplyAsync(
            () -> readAndSubmit(number, failedAt), Thread::startVirtualThread)
        .thenCompose(result -> result);
  }

  /**
   * Blocks on the store. Reading outside the writer's transaction keeps a corrupt row from rolling
   * it back.
   */
  private CompletableFuture<Result> readAndSubmit(long number, @Nullable Long failedAt) {
    Optional<StoredMessage> stored;
    try {
      stored = store.read(tables -> tables.messages().find(number));
    } catch (CorruptRowException e) {
      return refuse(number, "its row is corrupt: " + e.getMessage());
    }
    if (stored.isEmpty()) {
      return refuse(
          number,
          number < 0 ? "it was rejected, so its content was not stored" : "it is not in the store");
    }
    StoredMessage message = stored.get();
    if (message.hasFailed()
        && failedAt != null
        && !Instant.ofEpochMilli(failedAt).equals(message.state().endedAt())) {
      return refuse(number, "it was already retried, and failed again");
    }
    if (revocations.isRevoked(message.source())) {
      return refuse(number, "its sender's invitation was revoked");
    }
    return loop.call(transaction -> submitRetry(transaction, message))
        .thenCompose(result -> result);
  }

  private CompletableFuture<Result> submitRetry(Transaction transaction, StoredMessage message) {
    long number = message.number();
    return retries
        .findRefusal(transaction, message)
        .map(refusal -> refuse(number, refusal))
        .orElseGet(() ->
            retries
                .retry(transaction, message, "an operator")
                .thenApply(reopened ->
                    new Result(
                        number,
                        reopened ? null : "it was already retried, or is no longer eligible")));
  }

  private static CompletableFuture<Result> refuse(long number, String refusal) {
    return completedFuture(new Result(number, refusal));
  }
}
