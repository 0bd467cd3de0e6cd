package dev.laneway.pipeline.loop;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Drives a {@link GroupCommitLoop} on a dedicated platform thread. */
public final class WriterThread implements LoopDriver {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration DEFERRED_TASK_DELAY = Duration.ofMillis(2);

  private final Thread thread;
  private final AtomicBoolean stopping;

  private WriterThread(Thread thread, AtomicBoolean stopping) {
    this.thread = thread;
    this.stopping = stopping;
  }

  /** Starts the thread. {@code onDeath} is called if an error ends it, after which no task runs. */
  public static WriterThread start(
      GroupCommitLoop loop, TransactionHooks hooks, Consumer<Throwable> onDeath) {
    var stopping = new AtomicBoolean();
    return new WriterThread(
        Thread.ofPlatform()
            .name("laneway-writer")
            .daemon()
            .uncaughtExceptionHandler((_, error) -> onDeath.accept(error))
            .start(() -> runLoop(loop, hooks, stopping)),
        stopping);
  }

  private static void runLoop(
      GroupCommitLoop loop, TransactionHooks hooks, AtomicBoolean stopping) {
    while (true) {
      boolean isLastIteration = stopping.get();
      if (loop.hasOnlyDeferredTask()) {
        // Posting another task ends the delay.
        LockSupport.parkNanos(DEFERRED_TASK_DELAY.toNanos());
      }
      if (!loop.runOnce(hooks)) {
        if (isLastIteration) {
          return;
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(loop.getMillisUntilWork()));
      }
    }
  }

  @Override
  public void stop() {
    stopping.set(true);
    LockSupport.unpark(thread);
    try {
      thread.join(STOP_TIMEOUT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
