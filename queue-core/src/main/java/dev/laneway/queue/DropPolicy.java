package dev.laneway.queue;

/** The overflow policy for a session whose pending messages exceed the cap. */
public enum DropPolicy {
  /** Moves the oldest message to a summary, which is exempt from the cap and runs first. */
  SUMMARIZE,
  /** Drops the oldest message. */
  OLD,
  /** Rejects the newest message. */
  NEW
}
