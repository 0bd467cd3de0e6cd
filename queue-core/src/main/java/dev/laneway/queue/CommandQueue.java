package dev.laneway.queue;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe queue that calls a {@link Handler} for each turn, and completes a future with each
 * message's {@link MessageOutcome}.
 *
 * <pre>
 * submit ──▶ session queue ──────▶ lane ──────────▶ handler ──▶ outcome
 *            one run at a time     up to its cap    on the executor
 * </pre>
 *
 * <p>A message for an idle session starts as soon as its lane has a free permit. For a busy
 * session, its {@link Mode} determines whether it joins the active run, waits for a later turn or
 * aborts the run. Nothing is persisted, so pending messages are lost when the process exits.
 *
 * {@snippet :
 * try (var queue = CommandQueue.builder(handler).mode(Mode.COLLECT).lane("main", 4).build()) {
 *   queue.submit("ann", "book a table").thenAccept(IO::println);
 * }
 * }
 *
 * <p><b>Aborts.</b> The queue aborts a run by interrupting its thread. If the handler does not
 * return within the grace period, its session and permits are released and its result is ignored.
 *
 * <p><b>Thread safety.</b> One lock guards a {@link Dispatcher}. Handlers, executors, listeners and
 * future callbacks run outside it, so they may call the queue. Future callbacks run on the queue's
 * threads; attach a blocking one with an {@code async} method.
 *
 * @param <P> the message type
 * @param <R> the handler's result type
 */
public final class CommandQueue<P, R> implements AutoCloseable {
  /** Executes one turn. It may block. */
  @FunctionalInterface
  public interface Handler<P, R> {
    R handle(Turn<P, R> turn) throws Exception;
  }

  private static final Authority CALLER = new Authority("", true);

  private final Handler<P, R> handler;
  private final QueueSettings defaultSettings;
  private final RunSpec defaultRunSpec;
  private final Executor executor;
  private final Function<? super P, ?> fairnessKey;
  private final Consumer<Diagnosis> diagnosisListener;
  private final DeferringLock lock = new DeferringLock();

  // Guarded by lock.
  private final Dispatcher<MessageFuture<P, R>> dispatcher;
  private final Map<Run<MessageFuture<P, R>>, HandlerTurn<P, R>> turnsByRun = new HashMap<>();
  private boolean closed;

  /** Non-null while a worker finishes this turn, and can take over the first run that starts. */
  private @Nullable HandlerTurn<P, R> finishingTurn;

  CommandQueue(CommandQueueBuilder<P, R> builder) {
    handler = builder.handler;
    defaultSettings = builder.settings;
    defaultRunSpec = builder.runSpec;
    executor = builder.executor;
    fairnessKey = builder.fairnessKey;
    diagnosisListener = builder.diagnosisListener;
    dispatcher =
        new Dispatcher<>(
            builder.options,
            new SystemTimers(lock),
            this::applyEffect,
            new DispatcherHooks<>() {
              @Override
              public Object getFairnessKey(Message<MessageFuture<P, R>> message) {
                return message.payload().fairnessKey;
              }
            });
  }

  public static <P, R> CommandQueueBuilder<P, R> builder(Handler<P, R> handler) {
    return new CommandQueueBuilder<>(handler);
  }

  /**
   * Enqueues {@code message} in {@code session}. The future completes normally unless it is
   * cancelled: {@code cancel(false)} removes a pending message, and {@code cancel(true)} also
   * aborts a run that contains it.
   *
   * @throws RejectedExecutionException if the queue is closed
   */
  public CompletableFuture<MessageOutcome<R>> submit(String session, P message) {
    return submit(session, message, defaultSettings, defaultRunSpec);
  }

  /** Enqueues {@code message} with {@code mode} instead of the default mode. */
  public CompletableFuture<MessageOutcome<R>> submit(String session, P message, Mode mode) {
    return submit(session, message, defaultSettings.withMode(mode), defaultRunSpec);
  }

  /** Enqueues {@code message} with {@code settings} and {@code runSpec} instead of the defaults. */
  public CompletableFuture<MessageOutcome<R>> submit(
      String session, P message, QueueSettings settings, RunSpec runSpec) {
    var future = new MessageFuture<>(this, session, message, fairnessKey.apply(message));
    requireNonNull(settings, "settings");
    requireNonNull(runSpec, "runSpec");
    lock.runLocked(() -> {
      if (closed) {
        throw new RejectedExecutionException("the queue is closed");
      }
      enqueueMessage(future, settings, runSpec);
    });
    return future;
  }

  /** Cancels the pending messages and the run of {@code session}, and returns the message count. */
  public int stop(String session) {
    return lock.callLocked(() -> dispatcher.stop(session, CALLER).cancelled().size());
  }

  /** Returns the running and waiting sessions of each lane. */
  public List<LaneStatus> lanes() {
    return lock.callLocked(dispatcher::lanes);
  }

  /**
   * Rejects further messages and blocks until every future is complete. Calling it from a handler
   * or a callback deadlocks.
   */
  @Override
  public void close() {
    lock.runLocked(() -> closed = true);
    lock.awaitQuiescence(dispatcher::isIdle);
  }

  void cancelMessage(MessageFuture<P, R> future, boolean abortIfRunning) {
    Predicate<Message<MessageFuture<P, R>>> isTarget = message -> message.payload().equals(future);
    lock.runLocked(() -> {
      if ((abortIfRunning || dispatcher.isWaiting(future.session, isTarget))
          && !dispatcher.cancel(future.session, isTarget, CALLER).cancelled().isEmpty()) {
        // This must precede the completion that Effect.Removed deferred.
        lock.deferCallbackFirst(() -> future.completeExceptionally(new CancellationException()));
      }
    });
  }

  Batch<MessageFuture<P, R>> consumeSteers(Run<MessageFuture<P, R>> run) {
    return lock.callLocked(() -> {
      Batch<MessageFuture<P, R>> steers = dispatcher.takeSteers(run);
      dispatcher.consume(run, steers);
      return steers;
    });
  }

  MessageFuture<P, R> submitAndSuspend(Run<MessageFuture<P, R>> run, String session, P message)
      throws InterruptedException {
    var future = new MessageFuture<>(this, session, message, fairnessKey.apply(message));
    boolean submitted =
        lock.callLocked(() -> {
          if (!run.isActive()) {
            return false;
          }
          if (!dispatcher.await(run, session)) {
            throw new IllegalStateException(
                "session %s cannot wait for session %s: it is already waiting, or the wait would create a cycle"
                    .formatted(run.session(), session));
          }
          enqueueMessage(future, defaultSettings, defaultRunSpec);
          return true;
        });
    if (!submitted) {
      throw new InterruptedException("the run of session " + run.session() + " has ended");
    }
    return future;
  }

  CompletableFuture<Boolean> rejoinRun(HandlerTurn<P, R> turn) {
    var rejoined = new CompletableFuture<Boolean>();
    lock.runLocked(() -> {
      turn.rejoined = rejoined;
      dispatcher.rejoin(turn.run);
    });
    return rejoined;
  }

  private void enqueueMessage(MessageFuture<P, R> future, QueueSettings settings, RunSpec runSpec) {
    // The future identifies the message, so the id is unused.
    dispatcher.submit(future.session, new Message<>("", future, CALLER, "", settings, runSpec));
  }

  private void applyEffect(Effect<MessageFuture<P, R>> effect) {
    switch (effect) {
      case Effect.Start<MessageFuture<P, R>> start -> assignWorker(start.run());
      case Effect.Abort<MessageFuture<P, R>> abort -> {
        Thread thread = getTurn(abort.run()).thread;
        if (thread != null) {
          thread.interrupt();
        }
      }
      case Effect.Rejoined<MessageFuture<P, R>> rejoined ->
          requireNonNull(getTurn(rejoined.run()).rejoined).complete(true);
      case Effect.Removed<MessageFuture<P, R>> removed ->
          lock.deferCallback(() ->
              removed.message().payload().complete(new MessageOutcome.Removed<>(removed.cause())));
      case Effect.Diagnosed<MessageFuture<P, R>>(Diagnosis diagnosis) ->
          lock.deferCallback(
              () -> Thread.startVirtualThread(() -> diagnosisListener.accept(diagnosis)));
      default -> {}
    }
  }

  private HandlerTurn<P, R> getTurn(Run<MessageFuture<P, R>> run) {
    return requireNonNull(turnsByRun.get(run));
  }

  private void assignWorker(Run<MessageFuture<P, R>> run) {
    var turn = new HandlerTurn<>(this, run);
    turnsByRun.put(run, turn);
    if (finishingTurn != null && finishingTurn.successor == null) {
      finishingTurn.successor = turn;
    } else {
      lock.deferCallback(() -> startWorker(turn));
    }
  }

  private void startWorker(HandlerTurn<P, R> turn) {
    try {
      executor.execute(() -> runTurns(turn));
    } catch (RuntimeException rejection) {
      // Finish on a new thread, or consecutive rejections would recurse and overflow the stack.
      Thread.startVirtualThread(
          () -> lock.runLocked(() -> finishRun(turn.run, new MessageOutcome.Failed<>(rejection))));
    }
  }

  /**
   * Runs {@code firstTurn} and each successor on the current thread. Reusing the thread keeps a
   * bounded executor from rejecting the next turn, and a direct executor from recursing.
   */
  private void runTurns(HandlerTurn<P, R> firstTurn) {
    Optional<HandlerTurn<P, R>> next = Optional.of(firstTurn);
    while (next.isPresent()) {
      next = runTurn(next.get());
    }
  }

  /** Calls the handler, finishes the run, and returns the turn that started as a result, if any. */
  private Optional<HandlerTurn<P, R>> runTurn(HandlerTurn<P, R> turn) {
    MessageOutcome<R> outcome = invokeHandler(turn);
    return lock.callLocked(() -> {
      // Aborts interrupt under the lock, so none for this run can reach the next task.
      var _ = Thread.interrupted();
      finishingTurn = turn;
      try {
        finishRun(turn.run, outcome);
      } finally {
        finishingTurn = null;
      }
      return turn.takeSuccessor();
    });
  }

  private MessageOutcome<R> invokeHandler(HandlerTurn<P, R> turn) {
    boolean active =
        lock.callLocked(() -> {
          turn.thread = Thread.currentThread();
          return turn.run.isActive();
        });
    try {
      if (!active || Thread.interrupted()) {
        throw new InterruptedException();
      }
      return new MessageOutcome.Answered<>(handler.handle(turn));
    } catch (Throwable error) {
      return new MessageOutcome.Failed<>(error);
    }
  }

  private void finishRun(Run<MessageFuture<P, R>> run, MessageOutcome<R> outcome) {
    turnsByRun.remove(run);
    Batch<MessageFuture<P, R>> batch = dispatcher.finish(run);
    MessageOutcome<R> overflowOutcome =
        outcome instanceof MessageOutcome.Answered<R>(R result)
            ? new MessageOutcome.Summarized<>(result)
            : outcome;
    lock.deferCallback(() -> {
      batch.folded().forEach(message -> message.payload().complete(overflowOutcome));
      batch.messages().forEach(message -> message.payload().complete(outcome));
    });
  }
}
