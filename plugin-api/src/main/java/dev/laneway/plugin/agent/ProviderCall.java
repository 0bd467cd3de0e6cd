package dev.laneway.plugin.agent;

import java.time.Duration;

/**
 * A permit for one call to a model provider, from {@link AgentRun#tryBeginProviderCall}. Its
 * reports drive the provider's circuit breaker. Thread-safe.
 *
 * <p>If the watchdog aborts the run while the call is open and has no report, the call counts as a
 * transient failure.
 */
public interface ProviderCall extends AutoCloseable {
  /**
   * Reports that the provider works: it began its output, or rejected only this request's content.
   */
  void reportSuccess();

  /**
   * Reports a failure that a later attempt may not have: HTTP 408, 429 or 5xx, a connection error
   * or a timeout. After {@link #reportSuccess}, it means that the output was interrupted.
   *
   * @param error the cause for operators, without secrets
   * @param retryAfter the delay that the provider requested; zero if none
   */
  void reportTransientFailure(String error, Duration retryAfter);

  /**
   * Reports a failure that every request would have until an operator acts, such as a wrong API
   * key.
   */
  void reportPermanentFailure(String error);

  /** Ends the call. Without a report, it has no effect on the circuit breaker. */
  @Override
  void close();
}
