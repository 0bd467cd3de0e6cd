package dev.laneway.queue;

/** The final result of a message submitted to a {@link CommandQueue}. */
public sealed interface MessageOutcome<R> {
  /** The handler received the message, possibly in a batch, and returned {@code result}. */
  record Answered<R>(R result) implements MessageOutcome<R> {}

  /**
   * The handler received the message as {@linkplain Turn#overflow overflow} and returned {@code
   * result}.
   */
  record Summarized<R>(R result) implements MessageOutcome<R> {}

  /** The handler threw {@code error}, or the executor rejected the run with it. */
  record Failed<R>(Throwable error) implements MessageOutcome<R> {}

  /** The message was cancelled, displaced or dropped, or its run was aborted. */
  record Removed<R>(Cause cause) implements MessageOutcome<R> {}
}
