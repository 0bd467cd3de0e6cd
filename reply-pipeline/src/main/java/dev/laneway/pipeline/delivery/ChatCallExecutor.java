package dev.laneway.pipeline.delivery;

import dev.laneway.pipeline.api.CommitRetrier;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.delivery.PlatformCallExecutor.Result;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.OutboxTable.ChatKey;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Makes one chat's platform calls and stores their results. It applies the Retry-After of every
 * failed call to the chat's rate limiter.
 */
final class ChatCallExecutor {
  private final ChatKey key;
  private final TransactionLoop loop;
  private final CommitRetrier retrier;
  private final PlatformCallExecutor executor;
  private final ChatRateLimiter rateLimiter;
  private boolean closed;

  ChatCallExecutor(
      ChatKey key,
      TransactionLoop loop,
      CommitRetrier retrier,
      PlatformCallExecutor executor,
      ChatRateLimiter rateLimiter) {
    this.key = key;
    this.loop = loop;
    this.retrier = retrier;
    this.executor = executor;
    this.rateLimiter = rateLimiter;
  }

  /** Calls the platform and passes the result to one transaction, which may roll back. */
  void executeCall(PlatformCallExecutor.Call call, BiConsumer<Transaction, Result> resultHandler) {
    executeCall(call, this::applyRetryAfter, resultHandler);
  }

  private void executeCall(
      PlatformCallExecutor.Call call,
      Consumer<Failure.RateLimited> retryAfterHandler,
      BiConsumer<Transaction, Result> resultHandler) {
    executor.executeCall(
        () -> {
          rateLimiter.refreshChatRate();
          return call.run();
        },
        (transaction, result) -> {
          if (result instanceof Result.Failed(Failure.RateLimited limit, _)) {
            retryAfterHandler.accept(limit);
          }
          resultHandler.accept(transaction, result);
        });
  }

  /** Like {@link #executeCall}, but repeats {@code resultWriter} until its transaction commits. */
  void executeAndStore(
      PlatformCallExecutor.Call call, BiConsumer<Transaction, Result> resultWriter) {
    executeAndStore(call, this::applyRetryAfter, resultWriter);
  }

  /**
   * Like {@link #executeAndStore(PlatformCallExecutor.Call, BiConsumer)}, for a call with a rate
   * limit of its own. A Retry-After goes to {@code retryAfterHandler} and does not pause the chat.
   */
  void executeAndStore(
      PlatformCallExecutor.Call call,
      Consumer<Failure.RateLimited> retryAfterHandler,
      BiConsumer<Transaction, Result> resultWriter) {
    executeCall(
        call,
        retryAfterHandler,
        (transaction, result) ->
            writeUntilCommitted(transaction, current -> resultWriter.accept(current, result)));
  }

  /**
   * Calls {@code renderer} off the writer thread, and repeats {@code resultWriter} until its
   * transaction commits. The result is empty if the executor rejects the task.
   */
  void renderAndStore(
      Supplier<List<Chunk>> renderer, BiConsumer<Transaction, Optional<List<Chunk>>> resultWriter) {
    executor.executeOffLoop(
        () -> Optional.of(renderer.get()),
        Optional.<List<Chunk>>empty(),
        (transaction, chunks) ->
            writeUntilCommitted(transaction, current -> resultWriter.accept(current, chunks)));
  }

  /** Runs {@code write} in a later transaction, and repeats it until that commits. */
  void postWrite(Consumer<Transaction> write) {
    loop.post(transaction -> writeUntilCommitted(transaction, write));
  }

  /** Discards all further writes, because this process no longer owns the chat's account. */
  void close() {
    closed = true;
  }

  private void writeUntilCommitted(Transaction transaction, Consumer<Transaction> write) {
    retrier.runUntilCommitted(
        transaction,
        current -> {
          if (!closed) {
            write.accept(current);
          }
        });
  }

  /** Pauses all calls of the chat, or of its account. */
  void applyRetryAfter(Failure.RateLimited limit) {
    long millis = ChatRateLimiter.getPauseMillis(limit);
    var retryAfter = new RetryAfterStore.RetryAfter(key, limit.wholeAccount(), millis);
    rateLimiter.applyRetryAfter(retryAfter);
    if (millis >= RetryAfterStore.MIN_STORED_MILLIS) {
      loop.post(transaction -> RetryAfterStore.save(transaction, retryAfter));
    }
  }
}
