package dev.laneway.plugin.agent;

/** Determines which calls of a {@link Tool} need an owner's approval. */
public enum ApprovalPolicy {
  NEVER,
  /** Every call, except in a run that an owner requested in a private chat. */
  UNLESS_OWNER_IN_PRIVATE,
  ALWAYS
}
