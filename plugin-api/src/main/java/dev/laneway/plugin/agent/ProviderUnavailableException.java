package dev.laneway.plugin.agent;

/**
 * Suspends a run, because every provider that it can use has failed transiently or has an open
 * circuit breaker. The run releases its permits and its messages keep their queue position. It is
 * started again, with {@link AgentRun#isResumed} true, when one of those providers may have
 * recovered.
 *
 * <p>The message of this exception reaches the chat only if the gateway stops retrying.
 */
public final class ProviderUnavailableException extends AgentException {
  public ProviderUnavailableException(String notice, String detail) {
    super(notice, detail);
  }
}
