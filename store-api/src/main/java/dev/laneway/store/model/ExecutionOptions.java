package dev.laneway.store.model;

import java.util.List;

/**
 * How a message is executed. The options are fixed when the message is stored.
 *
 * @param lanes the global lanes in which its run acquires a permit, in order
 * @param taskId the id of the background task that it belongs to; empty if none
 */
public record ExecutionOptions(
    Kind kind, ResolvedSettings settings, List<String> lanes, String taskId) {
  public static final List<String> MAIN_LANES = List.of("main");

  /** The type of request that a message represents. */
  public enum Kind {
    /** A user's message to the agent. */
    PROMPT,
    COMMAND,
    /** {@code /compact}, which is queued because it needs the session and the model. */
    COMPACT,
    /**
     * An internal prompt whose answer is sent to the source chat, without a native reply or
     * reaction.
     */
    REPORT,
    /** An internal prompt whose answer goes only to the pipeline's listeners. */
    BACKGROUND;

    /**
     * Returns true if a user sent the message, in which case its id is the platform's message id.
     */
    public boolean isFromUser() {
      return this != REPORT && this != BACKGROUND;
    }
  }
}
