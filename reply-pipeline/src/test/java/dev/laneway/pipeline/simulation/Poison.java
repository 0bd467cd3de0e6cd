package dev.laneway.pipeline.simulation;

/**
 * The types of message that cause their own failure. A message has a type if its text contains the
 * type's name.
 */
enum Poison {
  /** The process crashes while the model processes it. */
  CRASH,
  /** The task that stores it throws. */
  TASK_EXCEPTION,
  /** The provider returns a transient error for it, and serves other requests. */
  PROVIDER_ERROR,
  /** The provider interrupts each response to it. */
  INTERRUPTED_OUTPUT;

  static final class TaskException extends RuntimeException {
    TaskException() {
      super("a poison message was stored", null, false, false);
    }
  }

  boolean isIn(String text) {
    return text.contains(name());
  }
}
