package dev.laneway.fakes.process;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A snapshot of processes and their descendants, which still identifies the descendants after they
 * are orphaned. A test must end the tree before it deletes a directory that the tree writes to.
 */
public record ProcessTree(List<ProcessHandle> processes) {
  public static final ProcessTree EMPTY = new ProcessTree(List.of());
  private static final Duration KILL_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  /** Sends SIGKILL to {@code process} and its descendants, and waits until all have exited. */
  public static void killTree(Process process) {
    EMPTY.withRoot(process.toHandle()).killAll();
    process.onExit().join();
  }

  /** Returns a snapshot that also has {@code root} and the current descendants of all processes. */
  public ProcessTree withRoot(ProcessHandle root) {
    return captureTree(Stream.concat(processes.stream(), Stream.of(root)));
  }

  /** Returns true if every process exits within {@code timeout}. */
  public boolean awaitExit(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (processes.stream().anyMatch(ProcessTree::isRunning)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    return true;
  }

  /**
   * Sends SIGKILL to every process and its current descendants, and waits until all have exited.
   */
  public void killAll() {
    ProcessTree current = captureTree(processes.stream());
    current.processes.forEach(ProcessHandle::destroyForcibly);
    if (!current.awaitExit(KILL_TIMEOUT)) {
      throw new AssertionError("a process did not exit within " + KILL_TIMEOUT + ": " + current);
    }
  }

  private static ProcessTree captureTree(Stream<ProcessHandle> roots) {
    return new ProcessTree(
        roots
            .filter(ProcessHandle::isAlive)
            .flatMap(root -> Stream.concat(Stream.of(root), root.descendants()))
            .distinct()
            .toList());
  }

  /** A zombie process is alive until it is reaped, but has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
