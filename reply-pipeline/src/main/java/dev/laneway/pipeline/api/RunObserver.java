package dev.laneway.pipeline.api;

import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;

/**
 * Observes the model calls and tool calls of one run, for metrics and traces. Any of the run's
 * threads can call it, outside a transaction. No method may block or throw.
 */
public interface RunObserver {
  /** Creates an observer when a run starts. Implementations are multibound. */
  @FunctionalInterface
  interface Factory {
    /** Returns the observer of the run that {@code message} started. */
    RunObserver createObserver(StoredMessage message);
  }

  /** How a run or a call ended. */
  enum Result {
    OK,
    /** It failed for a cause of its own. */
    ERROR,
    /** The provider was unavailable or rejected the credentials. */
    PROVIDER_ERROR,
    /** It was stopped or suspended before it had a result. */
    ABORTED
  }

  /** Receives the end of one call, exactly once. */
  @FunctionalInterface
  interface CallObserver {
    CallObserver NONE = (_, _) -> {};

    /**
     * Called when the call ends.
     *
     * @param output a tool's output; empty for a model call
     */
    void onEnded(Result result, String output);
  }

  default CallObserver onModelCallStarted(String model) {
    return CallObserver.NONE;
  }

  default CallObserver onToolCallStarted(ToolCall call) {
    return CallObserver.NONE;
  }

  /** Called with tokens of the latest model call, which may have ended already. */
  default void onUsage(String model, TokenUsage usage) {}

  default void onRunEnded(Result result) {}

  /** See {@link AgentRun#getTraceParent}. */
  default Optional<String> getTraceParent() {
    return Optional.empty();
  }
}
