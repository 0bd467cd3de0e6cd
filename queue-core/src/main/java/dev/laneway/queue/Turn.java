package dev.laneway.queue;

import java.util.List;

/** The input and operations of one handler call. It is valid until the handler returns. */
public interface Turn<P, R> {
  String session();

  /**
   * Returns the messages that start the run, oldest first. It is empty if the turn has only
   * overflow.
   */
  List<P> messages();

  /** Returns the older messages that exceeded the cap, for the handler to summarize. */
  List<P> overflow();

  /**
   * Takes the {@link Mode#STEER} messages that arrived during the run, oldest first. They share its
   * outcome. Messages that are never taken run in later turns.
   */
  List<P> takeSteers();

  /** Resets the watchdog's idle time for this run. */
  void progress();

  /**
   * Submits {@code message} to another {@code session} and blocks until its outcome. This run
   * releases its lane permits meanwhile, so a full lane cannot cause a deadlock.
   *
   * @throws IllegalStateException if the wait would create a cycle of sessions
   */
  MessageOutcome<R> call(String session, P message) throws InterruptedException;
}
