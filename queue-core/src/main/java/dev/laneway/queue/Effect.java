package dev.laneway.queue;

import java.util.List;

/** An output of the {@link Dispatcher}, which its listener stores or executes. */
public sealed interface Effect<P> {
  /**
   * Instructs the listener to execute {@code run} and then call {@link Dispatcher#finish}.
   *
   * @param waitedMillis the time spent waiting for lane permits
   * @param depth the number of sessions still waiting in the run's last lane
   */
  record Start<P>(Run<P> run, long waitedMillis, int depth) implements Effect<P> {
    /** Returns the initial messages of the run. */
    public Batch<P> turn() {
      return run.initialBatch;
    }

    /** Returns the lanes in which the run holds permits, as specified by its first message. */
    public List<String> lanes() {
      return run.firstMessage.run().lanes();
    }
  }

  /** Steering messages are available from {@link Dispatcher#takeSteers}. */
  record SteersPending<P>(Run<P> run) implements Effect<P> {}

  /**
   * Instructs the listener to stop {@code run} and discard its further output. A {@link Removed} or
   * {@link Requeued} follows for each of its messages.
   */
  record Abort<P>(Run<P> run, Cause cause) implements Effect<P> {}

  /** A run that waited for another session has reacquired its permits. */
  record Rejoined<P>(Run<P> run) implements Effect<P> {}

  /** A message overflowed into the summary. */
  record Folded<P>(String session, Message<P> message) implements Effect<P> {}

  /**
   * A message of an aborted run is pending again, because the abort did not apply to its sender.
   */
  record Requeued<P>(String session, Message<P> message) implements Effect<P> {}

  /**
   * A message was removed without an answer.
   *
   * @param by the sender who cancelled or displaced it; empty if there is none
   */
  record Removed<P>(String session, Message<P> message, Cause cause, String by)
      implements Effect<P> {}

  /** The session has no run or pending message, and its state has been discarded. */
  record Idle<P>(String session) implements Effect<P> {}

  /** The watchdog reported on a session. */
  record Diagnosed<P>(Diagnosis diagnosis) implements Effect<P> {}
}
