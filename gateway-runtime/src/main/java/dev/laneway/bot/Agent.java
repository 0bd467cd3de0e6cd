package dev.laneway.bot;

/**
 * An agent that is a function. Each run calls it once, on its own virtual thread, which is
 * interrupted if the run is cancelled.
 */
@FunctionalInterface
public interface Agent {
  /**
   * Answers the messages of {@code run}. If it returns without {@link Turn#reply}, the streamed
   * text is the answer, and without that nothing is sent. An exception fails only this run's
   * messages. After a crash it is called again for unanswered messages.
   */
  void handleTurn(Turn run) throws Exception;
}
