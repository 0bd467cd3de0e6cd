package dev.laneway.support;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * A failure of a channel's inbound connection, with its remediation. The message must not contain a
 * credential.
 */
public final class ConnectionProblem extends Exception {
  private final String remediation;
  private final Duration minRetryDelay;

  /**
   * Creates an exception without a minimum retry delay.
   *
   * @param remediation the remediation for the operator; empty if the failure is transient
   */
  public ConnectionProblem(String message, String remediation) {
    this(message, remediation, Duration.ZERO);
  }

  /**
   * Creates an exception with a minimum retry delay.
   *
   * @param minRetryDelay the minimum delay before reconnecting, even if the backoff is shorter
   */
  public ConnectionProblem(String message, String remediation, Duration minRetryDelay) {
    super(message);
    this.remediation = remediation;
    this.minRetryDelay = minRetryDelay;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  public String getRemediation() {
    return remediation;
  }

  public Duration getMinRetryDelay() {
    return minRetryDelay;
  }
}
