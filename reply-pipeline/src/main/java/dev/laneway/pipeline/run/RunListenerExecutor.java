package dev.laneway.pipeline.run;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Runs the steer and abort listeners of one run on threads of their own, because the writer thread,
 * which notifies them, must not run a plugin's code. Thread-safe.
 */
final class RunListenerExecutor {
  private static final Duration ABORT_LISTENER_TIMEOUT = Duration.ofMillis(100);

  private final List<Thread> abortThreads = new CopyOnWriteArrayList<>();

  Runnable wrapSteerListener(Runnable listener) {
    return () -> startListener(listener);
  }

  Runnable wrapAbortListener(Runnable listener) {
    return () -> abortThreads.add(startListener(listener));
  }

  /**
   * Interrupts {@code runThread} once the abort listeners have returned or timed out, so that they
   * can close its connections first. It does not block.
   */
  void interruptAfterListeners(Thread runThread) {
    if (abortThreads.isEmpty()) {
      runThread.interrupt();
      return;
    }
    startListener(() -> {
      abortThreads.forEach(
          thread -> Uninterruptibles.joinUninterruptibly(thread, ABORT_LISTENER_TIMEOUT));
      runThread.interrupt();
    });
  }

  private static Thread startListener(Runnable listener) {
    return Thread.ofVirtual().name("run-listener").start(listener);
  }
}
