package dev.laneway.plugin.agent;

/** The purpose of a run. */
public enum RunType {
  REPLY,
  /**
   * A {@code /compact} run. The prompt contains the optional instructions and is not in the
   * history.
   */
  COMPACT
}
