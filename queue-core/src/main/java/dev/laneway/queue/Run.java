package dev.laneway.queue;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The handle of a session's run. It is also a fencing token: the {@link Dispatcher} ignores calls
 * with a run that no longer owns its session. Other threads may call only {@link #progress} and
 * {@link #watch}.
 */
public final class Run<P> {
  enum State {
    RUNNING,
    /** Waiting for another session, without lane permits. */
    AWAITING,
    /** Queued to reacquire its lane permits. */
    REJOINING,
    /** Aborted. It owns its session until it finishes or the grace period expires. */
    ABORTING,
    ENDED
  }

  final SessionQueue<P> sessionQueue;

  /** The message whose {@link RunSpec} and audience apply to the run. */
  final Message<P> firstMessage;

  final Batch<P> initialBatch;

  /** The messages that have reached the model and are not yet answered. */
  final List<QueueEntry<P>> unanswered;

  final SteeringState<P> steering;
  final RunClock clock;
  State state = State.RUNNING;

  /** The run timeout while active, and the grace period while aborting. */
  Timers.@Nullable Timer deadlineTimer;

  /** Non-null if and only if {@link #state} is {@link State#AWAITING}. */
  @Nullable String awaitedSession;

  Watchdog.@Nullable Warning lastWarning;

  private volatile BooleanSupplier livenessCheck = () -> true;
  private BooleanSupplier suspendsOnStall = () -> false;

  Run(Dispatcher<P> dispatcher, SessionQueue<P> sessionQueue, List<QueueEntry<P>> turn) {
    this.sessionQueue = sessionQueue;
    this.firstMessage = turn.getFirst().message;
    this.initialBatch = Batch.copyOf(turn);
    this.unanswered = turn;
    this.steering = new SteeringState<>(dispatcher, sessionQueue.backlog, firstMessage);
    this.clock = new RunClock(dispatcher.timers);
  }

  public String session() {
    return sessionQueue.key;
  }

  /** Returns true if the run is neither aborted nor finished. */
  public boolean isActive() {
    return state != State.ABORTING && state != State.ENDED;
  }

  /**
   * Resets the watchdog's idle time for this run.
   *
   * @param inModelCall true if a model request is in flight, in which case the run is reported as
   *     long-running instead of stalled until the abort threshold
   */
  public void progress(boolean inModelCall) {
    clock.recordProgress(inModelCall);
  }

  /** Sets the check with which the watchdog detects that the run's worker has died. */
  public void watch(BooleanSupplier livenessCheck) {
    this.livenessCheck = livenessCheck;
  }

  /**
   * Sets the condition under which the watchdog, when it aborts this run as {@link Cause#STALLED},
   * {@linkplain Dispatcher#suspend suspends} its messages instead of removing them.
   */
  public void suspendOnStall(BooleanSupplier condition) {
    this.suspendsOnStall = condition;
  }

  boolean suspendsOnStall() {
    return suspendsOnStall.getAsBoolean();
  }

  boolean isWorkerAlive() {
    return livenessCheck.getAsBoolean();
  }

  /** Enters the inactive {@code nextState}, cancelling timers and releasing taken messages. */
  void deactivate(State nextState) {
    state = nextState;
    awaitedSession = null;
    steering.close();
    if (deadlineTimer != null) {
      deadlineTimer.cancel();
      deadlineTimer = null;
    }
  }
}
