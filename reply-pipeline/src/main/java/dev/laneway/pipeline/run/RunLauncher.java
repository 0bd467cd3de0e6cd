package dev.laneway.pipeline.run;

/** Starts the execution of a run. The simulation's launcher uses no thread. */
@FunctionalInterface
public interface RunLauncher {
  /**
   * Called on the writer thread. The execution must end with {@link AsyncAgentRun#reportEnd}, even
   * after an abort.
   */
  void launch(AsyncAgentRun run);
}
