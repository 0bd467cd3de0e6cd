package dev.laneway.plugin.session;

/** The terminal state of a message. Every stored message reaches exactly one. */
public enum Outcome {
  ANSWERED,
  /** The message was executed as a command. */
  HANDLED,
  /** The message overflowed the queue and reached the model in a summary. */
  SUMMARIZED,
  /** A newer message interrupted this one, which remains in the history. */
  SUPERSEDED,
  /** The message was evicted as the oldest in a full queue. */
  DROPPED,
  /** The message was rejected instead of being enqueued. */
  REFUSED,
  CANCELLED,
  FAILED
}
