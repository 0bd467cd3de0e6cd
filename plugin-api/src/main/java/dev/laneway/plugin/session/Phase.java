package dev.laneway.plugin.session;

/** The lifecycle state of a message. {@link #ENDED} has an {@link Outcome}. */
public enum Phase {
  /** Waiting for attachment downloads or for the remaining fragments of a paste, album or burst. */
  ASSEMBLING,
  QUEUED,
  /** Queued as part of an overflow summary, in which the model receives it truncated. */
  FOLDED,
  RUNNING,
  /** Injected into a run that another message started. */
  STEERED,
  ENDED
}
