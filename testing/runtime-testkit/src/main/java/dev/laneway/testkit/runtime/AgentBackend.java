package dev.laneway.testkit.runtime;

import java.util.concurrent.CompletableFuture;

/** The model or service behind a runtime under test, which the contract scripts. */
public interface AgentBackend extends AutoCloseable {
  /** Waits for the next request, and fails the test if none arrives. */
  BackendCall awaitNextCall() throws InterruptedException;

  /**
   * Returns the number of requests that have arrived but were not taken by {@link #awaitNextCall}.
   */
  int getPendingCallCount();

  @Override
  void close();

  /** One request for an answer. */
  interface BackendCall {
    /** Returns all text that the backend received, including the conversation so far. */
    String getInput();

    void streamText(String text);

    /** Streams {@code text} and ends the answer. */
    void finishAnswer(String text);

    /** Rejects the request with a permanent error that contains {@code detail}. */
    void rejectRequest(String detail);

    /** Completes when the runtime abandons the request. */
    CompletableFuture<?> getCancellation();
  }
}
