package dev.laneway.store.model;

/**
 * The definition of a cron job.
 *
 * @param createdByAgent true if an agent created it for a user, in which case that user's access is
 *     checked again whenever it fires
 */
public record Job(
    String name,
    Schedule schedule,
    Mode mode,
    String text,
    TaskOwner owner,
    String agentId,
    boolean createdByAgent) {
  /** How a job executes its text. */
  public enum Mode {
    /** Sends the text without calling a model. */
    REMINDER,
    /** Runs the text as a prompt in a dedicated session, whose context is reset each time. */
    ISOLATED,
    /** Runs the text as a prompt in the owner's session, once that is idle. */
    SESSION
  }
}
