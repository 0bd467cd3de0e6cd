package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.store.api.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedCollection;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Commits one account's inbox calls in call order within each chat. Thread-safe.
 *
 * <p>After a transient failure, a call's future fails but the call stays at the head of its chat's
 * queue, and the chat's next call applies it first. Order therefore does not depend on when a
 * channel repeats it. If the caller need not repeat it, all of the chat's queued calls fail
 * instead. After any other rollback the calls are replayed in separate transactions, which
 * identifies the call that caused it.
 */
final class ChatSequencer {
  /** Above this size of queued calls, a failed call is not retained. */
  private static final long MAX_RETAINED_BYTES = 32 << 20;

  private final TransactionLoop loop;

  /** Guarded by this, like the state of the calls. Futures complete outside the lock. */
  private final Map<String, SequencedMap<Object, InboxCall<?>>> queuesByChat = new HashMap<>();

  private long queuedBytes;

  ChatSequencer(TransactionLoop loop) {
    this.loop = loop;
  }

  synchronized <T> CompletableFuture<T> submit(InboxCall<T> newCall) {
    InboxCall<T> call = enqueue(newCall);
    loop.post(call.prefetch, transaction -> applyThrough(transaction, call, false));
    return call.future;
  }

  /**
   * Returns the queued call that {@code call} repeats, or else appends and returns {@code call}.
   */
  @SuppressWarnings("unchecked") // Equal events have the same result type.
  private <T> InboxCall<T> enqueue(InboxCall<T> call) {
    var queue = queuesByChat.computeIfAbsent(call.descriptor.chat(), _ -> new LinkedHashMap<>());
    InboxCall<?> queued = queue.get(call.descriptor.event());
    if (queued != null && queued.future.isDone()) {
      var repeated = (InboxCall<T>) queued;
      repeated.future = call.future;
      return repeated;
    }
    // A concurrent duplicate is a call of its own, with its own result.
    call.queueKey = queued == null ? call.descriptor.event() : call;
    queue.put(call.queueKey, call);
    queuedBytes += call.descriptor.sizeBytes();
    return call;
  }

  /** Applies the queued calls of a chat, up to and including {@code last}. */
  private void applyThrough(Transaction transaction, InboxCall<?> last, boolean isolated) {
    List<InboxCall<?>> calls = listReadyThrough(last);
    for (int index = 0; index < calls.size(); index++) {
      if (!apply(
          transaction,
          calls.get(index),
          isolated && calls.size() == 1,
          calls.subList(index, calls.size()))) {
        return;
      }
    }
  }

  /**
   * Returns the calls up to {@code last} that are not applied and do not follow a suspended one.
   */
  private synchronized List<InboxCall<?>> listReadyThrough(InboxCall<?> last) {
    List<InboxCall<?>> calls = new ArrayList<>();
    if (last.state == InboxCall.State.REMOVED) {
      return calls;
    }
    for (InboxCall<?> call : getQueue(last)) {
      if (call.state == InboxCall.State.SUSPENDED) {
        break;
      }
      if (call.state == InboxCall.State.READY) {
        calls.add(call);
      }
      if (call.equals(last)) {
        break;
      }
    }
    return calls;
  }

  /**
   * Runs {@code call}, and returns true if the next call may run.
   *
   * @param alone true if nothing else runs in {@code transaction}
   * @param remaining {@code call} and the calls that wait for it in this task
   */
  private <T> boolean apply(
      Transaction transaction, InboxCall<T> call, boolean alone, List<InboxCall<?>> remaining) {
    var attempt = new Attempt<T>();
    // Registered before the task runs, so that an acknowledgement precedes the task's events.
    transaction.afterCommit(() -> onCommit(call, attempt.result, remaining));
    transaction.onRollback(cause -> onRollback(call, attempt.result, alone, remaining, cause));
    InboxTask.Result<T> result = call.task.run(transaction);
    attempt.result = result;
    if (result instanceof InboxTask.Suspended<T>(var continuation)) {
      setState(call, InboxCall.State.SUSPENDED);
      var _ = continuation.whenComplete((next, error) -> resume(call, next, error));
    } else if (result instanceof InboxTask.Done) {
      setState(call, InboxCall.State.APPLIED);
    }
    return result instanceof InboxTask.Done;
  }

  private static final class Attempt<T> {
    /** Null if the task threw. */
    InboxTask.@Nullable Result<T> result;
  }

  private synchronized void setState(InboxCall<?> call, InboxCall.State state) {
    call.state = state;
  }

  private synchronized <T> void resume(
      InboxCall<T> call, @Nullable InboxTask<T> continuation, @Nullable Throwable error) {
    if (call.state != InboxCall.State.SUSPENDED) {
      return;
    }
    call.state = InboxCall.State.READY;
    call.task =
        continuation != null
            ? continuation
            : _ -> {
              throw new CompletionException(error);
            };
    String chat = call.descriptor.chat();
    loop.post(
        call.prefetch,
        transaction -> findLast(chat).ifPresent(last -> applyThrough(transaction, last, false)));
  }

  private synchronized Optional<InboxCall<?>> findLast(String chat) {
    return Optional.ofNullable(queuesByChat.get(chat)).map(queue -> queue.lastEntry().getValue());
  }

  private <T> void onCommit(
      InboxCall<T> call, InboxTask.@Nullable Result<T> result, List<InboxCall<?>> remaining) {
    if (result instanceof InboxTask.Done<T>(T value)) {
      remove(call).complete(value);
    } else if (result instanceof InboxTask.Deferred<T>(String reason)) {
      failTransiently(remaining, new ChannelException(new Failure.Unavailable(), reason));
    }
  }

  private void onRollback(
      InboxCall<?> call,
      InboxTask.@Nullable Result<?> result,
      boolean alone,
      List<InboxCall<?>> remaining,
      RuntimeException cause) {
    synchronized (this) {
      if (call.state == InboxCall.State.REMOVED || result instanceof InboxTask.Suspended) {
        return;
      }
      if (call.state == InboxCall.State.APPLIED) {
        call.state = InboxCall.State.READY;
      }
    }
    // The calls after an applied one have rollback hooks of their own.
    List<InboxCall<?>> unfinished = result instanceof InboxTask.Done ? List.of(call) : remaining;
    if (cause instanceof StoreException) {
      failTransiently(unfinished, cause);
      return;
    }
    boolean isCausedByCall =
        (result == null || alone) && !(cause.getCause() instanceof ForwardedRequestException);
    if (isCausedByCall && !call.recordFailure(cause)) {
      remove(call)
          .completeExceptionally(
              new ChannelException(
                  new Failure.Rejected(), "cannot process the event: " + cause, cause));
    }
    for (InboxCall<?> replayed : unfinished) {
      loop.postIsolated(transaction -> applyThrough(transaction, replayed, true));
    }
  }

  /** Fails {@code calls}, which are consecutive in one chat's queue. */
  private void failTransiently(List<InboxCall<?>> calls, Exception cause) {
    List<CompletableFuture<?>> futures = new ArrayList<>();
    synchronized (this) {
      InboxCall<?> first = calls.getFirst();
      if (first.state == InboxCall.State.REMOVED) {
        return;
      }
      if (first.descriptor.retained() && queuedBytes <= MAX_RETAINED_BYTES) {
        calls.forEach(call -> futures.add(call.future));
      } else {
        List.copyOf(getQueue(first)).stream()
            .dropWhile(call -> !call.equals(first))
            .forEach(call -> futures.add(remove(call)));
      }
    }
    futures.forEach(future -> future.completeExceptionally(cause));
  }

  /** Removes {@code call} from its queue, and returns its future. */
  private synchronized <T> CompletableFuture<T> remove(InboxCall<T> call) {
    var queue = queuesByChat.get(call.descriptor.chat());
    if (queue != null && queue.remove(call.queueKey, call)) {
      queuedBytes -= call.descriptor.sizeBytes();
      if (queue.isEmpty()) {
        queuesByChat.remove(call.descriptor.chat());
      }
    }
    call.state = InboxCall.State.REMOVED;
    return call.future;
  }

  private SequencedCollection<InboxCall<?>> getQueue(InboxCall<?> call) {
    return Objects.requireNonNull(queuesByChat.get(call.descriptor.chat())).sequencedValues();
  }
}
