package dev.laneway.queue;

/**
 * How a message is handled when its session is busy. In an idle session, every mode starts a run
 * immediately.
 */
public enum Mode {
  /**
   * Joins the active run when it next takes steering messages; otherwise keeps its queue position.
   */
  STEER,
  /** Runs in its own turn, after the active run and the debounce interval. */
  FOLLOWUP,
  /** Shares one turn with adjacent {@code COLLECT} messages, after the debounce interval. */
  COLLECT,
  /** Aborts the active run, displaces the pending messages and runs next. */
  INTERRUPT
}
