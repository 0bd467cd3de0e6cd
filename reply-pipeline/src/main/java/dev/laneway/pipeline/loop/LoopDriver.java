package dev.laneway.pipeline.loop;

/** Whatever calls {@link GroupCommitLoop#runOnce}: the writer thread, or a test. */
@FunctionalInterface
public interface LoopDriver {
  /** Runs the tasks that have been posted, then stops. */
  void stop();
}
