package dev.laneway.store.model;

/**
 * The definition of a background task.
 *
 * @param sessionKey the session in which it runs
 * @param parentMessageNumber the message whose run started it; 0 if a schedule did
 * @param depth its nesting depth; 0 for scheduled work, and 1 if a user's run started it
 */
public record TaskSpec(
    Kind kind,
    String label,
    TaskOwner owner,
    String sessionKey,
    long parentMessageNumber,
    int depth) {
  /** The trigger of a task, which determines its lanes and the destination of its result. */
  public enum Kind {
    /** A job that runs in a dedicated session. */
    CRON,
    /** A job that runs in its owner's session. */
    CRON_IN_SESSION,
    HEARTBEAT,
    SUBAGENT,
    /** A prompt from one session's agent to another session. */
    SESSION_CALL
  }
}
