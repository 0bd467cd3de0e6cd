package dev.laneway.plugin.agent;

import dev.laneway.plugin.Finding;
import java.util.List;

/** Executes agent runs: either a model-and-tool loop or an adapter for an external agent. */
public interface AgentRuntime extends AutoCloseable {
  /**
   * Executes {@code run} on a dedicated virtual thread, which is interrupted on abort. A run
   * succeeds by calling {@link AgentRun#commitAnswer}; messages that are unanswered on return fail.
   *
   * @throws AgentException to fail the run's messages; the session's queue is preserved
   */
  void run(AgentRun run) throws AgentException, InterruptedException;

  /** Returns the models that {@code /model} can select, the default first. */
  default List<String> getModels() {
    return List.of();
  }

  /**
   * Returns true if the runtime calls {@link AgentRun#takeSteers}. Otherwise, messages that arrive
   * during a run stay queued until it ends.
   */
  default boolean supportsSteering() {
    return false;
  }

  /**
   * Returns true if steering messages must be offered as one batch after the debounce interval
   * instead of immediately. It is ignored unless {@link #supportsSteering} is true.
   */
  default boolean needsDebouncedSteering() {
    return false;
  }

  /** Returns true if the runtime accepts runs of type {@link RunType#COMPACT}. */
  default boolean supportsCompaction() {
    return false;
  }

  /** Returns true if the runtime applies {@link AgentRun#getReasoningEffort}. */
  default boolean supportsReasoningEffort() {
    return false;
  }

  /** Checks each model with one tool round trip, which consumes tokens. */
  default List<Finding> diagnoseToolCalls() {
    return List.of();
  }

  /** Checks the runtime's prerequisites for {@code laneway doctor}. */
  default List<Finding> diagnose() {
    return List.of();
  }

  /**
   * Ends the processes and drops the caches of sessions without an active run, and returns when
   * they can write no more files. The gateway calls it before it deletes an erased sender's
   * {@linkplain AgentWorkspaces files}.
   */
  default void releaseIdleSessions() {}

  @Override
  default void close() {}

  /**
   * Returns true if the runtime executes committed tool calls one at a time and in order, and
   * begins each run with {@link AgentRun#getResumedToolCalls}.
   */
  default boolean resumesToolCalls() {
    return false;
  }
}
