package dev.laneway.background.config;

/** The senders whose runs can call a tool. */
public enum ToolAccess {
  OFF,
  OWNERS,
  EVERYONE;

  public boolean allows(boolean owner) {
    return this == EVERYONE || (this == OWNERS && owner);
  }
}
