package dev.laneway.queue;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The session queues, global lanes and watchdog as one deterministic state machine. Its inputs are
 * method calls and its outputs are {@link Effect}s; it has no I/O, thread or clock of its own.
 *
 * <p>The caller {@linkplain #submit submits} messages, executes a run for each {@link
 * Effect.Start}, and reports its end with {@link #finish}. Every message leaves the dispatcher
 * exactly once: in the result of {@link #answer}, {@link #finish} or {@link #removeSuspended}, in
 * an {@link Effect.Removed}, or through {@link #evict}.
 *
 * <p><b>Thread safety.</b> This class is not thread-safe. The caller must serialize all calls,
 * including the tasks scheduled on {@link Timers}.
 *
 * <p><b>Effects</b> reach the listener in order, after the call's state changes are complete and
 * before it returns. The listener may call the dispatcher; the resulting effects follow those
 * already queued.
 */
public final class Dispatcher<P> {
  /*
   * States. A session (SessionQueue) exists only while it has a run or a pending message:
   *
   *          message              deadline                    all permits
   *   idle ──────────▶ debouncing ────────▶ awaiting permits ────────────▶ has a run
   *     ▲                  ▲                                                   │
   *     └─ empty backlog ──┴──── the run finishes, or its grace expires ───────┘
   *
   * A message skips debouncing if its session was idle or it interrupted a run. The messages of a
   * turn are selected only when the permits are granted, so until then each can be cancelled,
   * collected or displaced. A session whose first message is suspended waits without a deadline
   * or a permit until it is resumed. A run (Run.State) then moves through:
   *
   *           await             rejoin              all permits
   *   RUNNING ─────▶ AWAITING ────────▶ REJOINING ─────────────▶ RUNNING
   *   any of these ──abort──▶ ABORTING
   *   any state ──finish, or grace expiry when ABORTING──▶ ENDED
   *
   * Ownership. A session has at most one run, and a message is either in its session's backlog or
   * in that run. A steering message stays in the backlog until it is consumed. Permits belong to
   * the dispatcher, not to the worker. An abort does not prove that the work has stopped, so an
   * aborted run keeps its session and permits until finish() or until the grace period expires,
   * and cannot take or answer messages meanwhile. An AWAITING run keeps its session but holds no
   * permit, so it cannot starve the session that it waits for.
   *
   * Ordering. Within a session and audience, messages reach the model in arrival order, except
   * that an interrupt overtakes all others and a steering message overtakes those in other modes.
   * Each lane is FIFO within a fairness key and round-robin between keys, with rejoining runs
   * first. A session releases its permits after every run
   * and requeues at the tail, so a busy session cannot starve others. Permits are acquired in
   * RunSpec.lanes order, which callers must keep consistent to avoid deadlock.
   *
   * Crashes. All state is in memory. A caller that needs durability stores each message before
   * submit() and each effect before acting on it. A crash then leaves only the stored messages
   * without an outcome, which restore() requeues in order; those that were in a run share one turn
   * again. Timers, lane positions and unconsumed steering state are rebuilt, not restored. To
   * discard a session's state after a failed commit, call evict() and then restore().
   */

  final Timers timers;
  final LaneScheduler laneScheduler;
  final DispatcherHooks<P> hooks;

  /** A tree, because it iterates in deterministic order and frees its memory as it shrinks. */
  private final Map<String, SessionQueue<P>> sessionsByKey = new TreeMap<>();

  private final Queue<Runnable> pendingEffects = new ArrayDeque<>();
  private final Consumer<Effect<P>> listener;
  private final Watchdog<P> watchdog;
  private QueueOptions options;
  private boolean flushing;

  public Dispatcher(QueueOptions options, Timers timers, Consumer<Effect<P>> listener) {
    this(options, timers, listener, new DispatcherHooks<>() {});
  }

  public Dispatcher(
      QueueOptions options, Timers timers, Consumer<Effect<P>> listener, DispatcherHooks<P> hooks) {
    this.hooks = hooks;
    this.options = options;
    this.timers = timers;
    this.listener = listener;
    this.laneScheduler = new LaneScheduler(options.laneCaps(), hooks);
    this.watchdog = new Watchdog<>(this);
  }

  /** Applies new {@code options}. A lower lane cap takes effect as runs finish. */
  public void configure(QueueOptions options) {
    this.options = options;
    laneScheduler.setCaps(options.laneCaps());
    watchdog.stop();
    if (!isIdle()) {
      watchdog.start();
    }
    flushEffects();
  }

  /** Enqueues {@code message} in {@code session} according to its mode, cap and drop policy. */
  public void submit(String session, Message<P> message) {
    getOrCreateSession(session).submitMessage(message);
    flushEffects();
  }

  /**
   * Requeues {@code messages} in order after a restart or eviction, bypassing the cap and debounce.
   *
   * @param isSummarized matches the messages that had overflowed into the summary
   * @param wasInRun matches the messages that were in a run; they must be first in {@code
   *     messages}, and share one turn again
   */
  public void restore(
      String session,
      List<Message<P>> messages,
      Predicate<Message<P>> isSummarized,
      Predicate<Message<P>> wasInRun) {
    restore(session, messages, isSummarized, wasInRun, _ -> false);
  }

  /**
   * Like {@link #restore(String, List, Predicate, Predicate)}, but the messages that match {@code
   * isSuspended} are {@linkplain #suspend suspended}.
   */
  public void restore(
      String session,
      List<Message<P>> messages,
      Predicate<Message<P>> isSummarized,
      Predicate<Message<P>> wasInRun,
      Predicate<Message<P>> isSuspended) {
    getOrCreateSession(session).restoreMessages(messages, isSummarized, wasInRun, isSuspended);
    flushEffects();
  }

  /**
   * Calls {@link DispatcherHooks#tryAdmit} again for {@code session}, regardless of its position,
   * if it waits in a lane that has a free permit.
   */
  public void offerPermit(String session) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    if (queue != null) {
      queue.offerPermit();
      flushEffects();
    }
  }

  /** Cancels the pending messages and aborts the run, to the extent that {@code authority} may. */
  public StopResult<P> stop(String session, Authority authority) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    StopResult<P> result = queue == null ? StopResult.empty(false) : queue.cancelAll(authority);
    flushEffects();
    return result;
  }

  /** Cancels the message {@code messageId}, aborting the run if it has taken that message. */
  public StopResult<P> cancel(String session, String messageId, Authority authority) {
    return cancel(session, message -> message.id().equals(messageId), authority);
  }

  StopResult<P> cancel(String session, Predicate<Message<P>> isTarget, Authority authority) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    StopResult<P> result =
        queue == null
            ? StopResult.empty(false)
            : queue.cancelMessage(entry -> isTarget.test(entry.message), authority);
    flushEffects();
    return result;
  }

  /** Aborts the run of {@code session} and discards its messages without {@link Effect.Removed}. */
  public void evict(String session) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    if (queue != null) {
      queue.evictMessages();
      flushEffects();
    }
  }

  /** Stops starting runs. Messages are still accepted, and active runs continue. */
  public void drain() {
    laneScheduler.close();
  }

  /** Takes the available steering messages. They stay queued until {@link #consume}. */
  public Batch<P> takeSteers(Run<P> run) {
    return run.isActive() ? run.steering.takeAvailable() : Batch.empty();
  }

  /** Moves the taken {@code steers} into {@code run}. Call it once the model has received them. */
  public void consume(Run<P> run, Batch<P> steers) {
    if (run.isActive()) {
      run.unanswered.addAll(run.steering.removeTaken(steers));
    }
  }

  /** Requeues the taken {@code steers} for later turns, and disables steering for {@code run}. */
  public void giveBack(Run<P> run, Batch<P> steers) {
    if (run.isActive()) {
      run.steering.requeueTaken(steers);
    }
  }

  /** Returns true if {@code run} has steering messages that are available or taken. */
  public boolean hasSteers(Run<P> run) {
    return run.isActive() && run.steering.hasUnconsumed();
  }

  /** Removes the messages of {@code run} as answered, and returns them. The run stays active. */
  public Batch<P> answer(Run<P> run) {
    Batch<P> answered = Batch.copyOf(run.unanswered);
    run.unanswered.clear();
    return answered;
  }

  /** Ends {@code run}, releases its session and permits, and returns its remaining messages. */
  public Batch<P> finish(Run<P> run) {
    Batch<P> remaining = answer(run);
    if (run.state != Run.State.ENDED) {
      run.sessionQueue.finishRun(run);
    }
    flushEffects();
    return remaining;
  }

  /**
   * Ends {@code run} and releases its permits, but keeps its unanswered messages at the front of
   * their session. They start no run until {@link #resumeSuspended}, and can be cancelled or
   * displaced meanwhile.
   */
  public void suspend(Run<P> run) {
    if (run.isActive()) {
      run.sessionQueue.suspendMessages(run);
    }
    finish(run);
  }

  /** Returns the suspended messages of {@code session}, in order. */
  public List<Message<P>> listSuspended(String session) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    return queue == null
        ? List.of()
        : queue.findSuspended().stream().map(entry -> entry.message).toList();
  }

  /** Lets the suspended messages of {@code session} start a run again. */
  public void resumeSuspended(String session) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    if (queue != null) {
      queue.resumeSuspended();
      flushEffects();
    }
  }

  /** Removes and returns the suspended messages of {@code session}, which lets later ones run. */
  public Batch<P> removeSuspended(String session) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    Batch<P> removed = queue == null ? Batch.empty() : queue.removeSuspended();
    flushEffects();
    return removed;
  }

  /** Pauses the watchdog for {@code run} until {@link #resume}. Calls may be nested. */
  public void pause(Run<P> run) {
    run.clock.pause();
  }

  public void resume(Run<P> run) {
    run.clock.resume();
  }

  /**
   * Suspends {@code run} while it waits for {@code otherSession}. The run keeps its own session and
   * releases its lane permits.
   *
   * @return false, with no state change, if the run is inactive or already suspended, or if the
   *     wait would create a cycle
   */
  public boolean await(Run<P> run, String otherSession) {
    if (run.state != Run.State.RUNNING
        || WaitCycles.wouldCreateCycle(run.session(), otherSession, this::findAwaitedSession)) {
      return false;
    }
    run.sessionQueue.releasePermitsToAwait(run, otherSession);
    flushEffects();
    return true;
  }

  /**
   * Ends an {@link #await}. The run reacquires its permits ahead of all new runs, and may continue
   * after {@link Effect.Rejoined}.
   */
  public void rejoin(Run<P> run) {
    if (run.state == Run.State.AWAITING) {
      run.sessionQueue.reacquirePermits(run);
      flushEffects();
    }
  }

  /** Returns true if no session has a run or a pending message. */
  public boolean isIdle() {
    return sessionsByKey.isEmpty();
  }

  public boolean isIdle(String session) {
    return !sessionsByKey.containsKey(session);
  }

  /** Returns true if {@code messageId} is pending and not taken by a run, so it may be edited. */
  public boolean isWaiting(String session, String messageId) {
    return isWaiting(session, message -> message.id().equals(messageId));
  }

  boolean isWaiting(String session, Predicate<Message<P>> isTarget) {
    SessionQueue<P> queue = sessionsByKey.get(session);
    return queue != null
        && queue
            .backlog
            .findFirst(entry -> !entry.taken && isTarget.test(entry.message))
            .isPresent();
  }

  /** Returns the status of every lane that is configured or in use, sorted by name. */
  public List<LaneStatus> lanes() {
    return laneScheduler.getStatus();
  }

  /** Returns the number of sessions waiting for a permit in {@code lane}. */
  public int depth(String lane) {
    return laneScheduler.getWaiterCount(lane);
  }

  public int getFreePermitCount(String lane) {
    return laneScheduler.getFreePermitCount(lane);
  }

  QueueOptions getOptions() {
    return options;
  }

  long getNowMillis() {
    return timers.now();
  }

  List<SessionQueue<P>> getSessions() {
    return List.copyOf(sessionsByKey.values());
  }

  void emitEffect(Effect<P> effect) {
    emitCallback(() -> listener.accept(effect));
  }

  void emitCallback(Runnable callback) {
    pendingEffects.add(callback);
  }

  /** Schedules {@code task}, and flushes its effects after it runs. */
  Timers.Timer scheduleTask(long delayMillis, Runnable task) {
    return timers.schedule(
        delayMillis,
        () -> {
          task.run();
          flushEffects();
        });
  }

  void removeSession(SessionQueue<P> session) {
    sessionsByKey.remove(session.key);
    emitEffect(new Effect.Idle<>(session.key));
    if (isIdle()) {
      watchdog.stop();
    }
  }

  /** Releases the session and permits of an aborted {@code run} whose worker has not finished. */
  void abandonRun(Run<P> run) {
    watchdog.reportRun(run, Diagnosis.Kind.STUCK, Diagnosis.Recovery.RELEASED);
    run.sessionQueue.finishRun(run);
  }

  private SessionQueue<P> getOrCreateSession(String session) {
    watchdog.start();
    return sessionsByKey.computeIfAbsent(session, key -> new SessionQueue<>(key, this));
  }

  private Optional<String> findAwaitedSession(String session) {
    return Optional.ofNullable(sessionsByKey.get(session))
        .map(SessionQueue::getActiveRun)
        .map(run -> run.awaitedSession);
  }

  /** Passes the pending effects to the listener. A reentrant call leaves them to the outer one. */
  private void flushEffects() {
    if (flushing) {
      return;
    }
    flushing = true;
    try {
      while (!pendingEffects.isEmpty()) {
        pendingEffects.remove().run();
      }
    } finally {
      flushing = false;
    }
  }
}
