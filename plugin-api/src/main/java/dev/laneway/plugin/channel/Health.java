package dev.laneway.plugin.channel;

/** Receives a channel's inbound connection status. Do not report the results of sends here. */
public interface Health {
  /** Reports a completed poll, an acknowledged heartbeat or a registered webhook. */
  void alive();

  /**
   * Reports that the channel cannot receive and is retrying.
   *
   * @param remediation the remediation for the operator; empty if the failure is transient
   */
  void failing(String problem, String remediation);
}
