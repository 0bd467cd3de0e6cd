package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNull;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.StoreException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs blocking work off the writer thread and posts its result to the transaction loop. */
final class PlatformCallExecutor {
  private static final Logger log = LoggerFactory.getLogger(PlatformCallExecutor.class);

  private final TransactionLoop loop;
  private final Executor blockingExecutor;

  PlatformCallExecutor(TransactionLoop loop, Executor blockingExecutor) {
    this.loop = loop;
    this.blockingExecutor = blockingExecutor;
  }

  /** A blocking platform call that returns a message id, or an empty string if it has none. */
  @FunctionalInterface
  interface Call {
    String run() throws ChannelException, InterruptedException;
  }

  /** The result of a platform call. */
  sealed interface Result {
    record Success(String platformId) implements Result {}

    record Failed(Failure failure, String error) implements Result {}

    /** Returns true if the call failed and a repetition may succeed. */
    default boolean isRetryable() {
      return this instanceof Failed(Failure failure, _)
          && (failure instanceof Failure.Uncertain
              || failure instanceof Failure.RateLimited
              || failure instanceof Failure.Unavailable);
    }
  }

  /** Runs {@code call} off the writer thread and passes its result to one transaction. */
  void executeCall(Call call, BiConsumer<Transaction, Result> resultHandler) {
    execute(
        () -> invokeCall(call),
        new Result.Failed(new Failure.Unavailable(), "the gateway is stopping"),
        result -> loop.postDeferred(transaction -> resultHandler.accept(transaction, result)));
  }

  /**
   * Runs {@code work} off the writer thread and passes its result to one transaction. Passes {@code
   * fallback} if the executor rejects the task.
   */
  <T> void executeOffLoop(Supplier<T> work, T fallback, BiConsumer<Transaction, T> resultHandler) {
    execute(
        work,
        fallback,
        result -> loop.post(transaction -> resultHandler.accept(transaction, result)));
  }

  private <T> void execute(Supplier<T> work, T fallback, Consumer<T> postResult) {
    try {
      blockingExecutor.execute(() -> postResult.accept(work.get()));
    } catch (RejectedExecutionException e) {
      postResult.accept(fallback);
    }
  }

  private static Result invokeCall(Call call) {
    try {
      return new Result.Success(requireNonNull(call.run(), "the channel returned a null id"));
    } catch (ChannelException e) {
      return new Result.Failed(e.failure(), String.valueOf(e.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Result.Failed(new Failure.Uncertain(), "the call was interrupted");
    } catch (StoreException e) {
      return new Result.Failed(new Failure.Unavailable(), String.valueOf(e.getMessage()));
    } catch (OutOfMemoryError e) {
      return new Result.Failed(new Failure.Uncertain(), "the gateway ran out of memory");
    } catch (RuntimeException | Error e) {
      log.error("Channel threw an unexpected exception during a platform call", e);
      // The exception message may contain a secret, and stored errors are not redacted.
      return new Result.Failed(
          new Failure.Rejected(), "the channel threw " + e.getClass().getName() + "; see the log");
    }
  }
}
