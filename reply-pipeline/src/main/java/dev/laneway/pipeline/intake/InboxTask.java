package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.api.Transaction;
import java.util.concurrent.CompletableFuture;

/** The work of one inbox call. It can run several times, until a transaction commits its result. */
@FunctionalInterface
interface InboxTask<T> {
  Result<T> run(Transaction transaction);

  sealed interface Result<T> {}

  record Done<T>(T value) implements Result<T> {}

  /** Nothing was written, and {@code continuation} replaces the task once it is computed. */
  record Suspended<T>(CompletableFuture<InboxTask<T>> continuation) implements Result<T> {}

  /** Nothing was written because the gateway is full, and the channel must repeat the call. */
  record Deferred<T>(String reason) implements Result<T> {}
}
