package dev.laneway.plugin.session;

/**
 * A change that no {@link SessionEvent} describes, after which a client reads the session again.
 */
public enum SessionChange {
  /** The title has changed, or a run has taken or returned a steer. */
  UPDATED,
  /** History or messages were deleted, so the client must discard its copy. */
  DELETED
}
