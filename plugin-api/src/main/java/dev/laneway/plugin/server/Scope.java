package dev.laneway.plugin.server;

/** A client permission. Invited guests have only {@link #READ_OWN} and {@link #WRITE_OWN}. */
public enum Scope {
  /** Read access to the client's own sessions. */
  READ_OWN,
  /** Write access to the client's own sessions. */
  WRITE_OWN,
  /** Read access to all sessions. */
  READ,
  /** Write access to all sessions. */
  WRITE,
  ADMIN;

  /** Returns true if this scope implies {@code other}. */
  public boolean includes(Scope other) {
    return switch (this) {
      case READ_OWN -> other == READ_OWN;
      case WRITE_OWN, READ -> other == this || other == READ_OWN;
      case WRITE -> other != ADMIN;
      case ADMIN -> true;
    };
  }
}
