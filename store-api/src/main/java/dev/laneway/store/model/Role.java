package dev.laneway.store.model;

/** A sender's permission level. */
public enum Role {
  MEMBER,
  /** Listed in {@code commands.ownerAllowFrom}, which is checked again when the message runs. */
  OWNER,
  /** Authenticated by the gateway's own server with the admin scope. */
  ADMIN;

  public boolean isOwner() {
    return this != MEMBER;
  }
}
