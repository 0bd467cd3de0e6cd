package dev.laneway.queue;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A mutex whose critical sections can defer callbacks until after the unlock, so that user code
 * never runs under the lock. Critical sections must not be nested.
 */
final class DeferringLock {
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition quiescent = lock.newCondition();

  // Guarded by lock.
  private final Deque<Runnable> deferredCallbacks = new ArrayDeque<>();
  private int threadsInCallbacks;

  /** Calls {@code action} under the lock, and then runs the callbacks that it deferred. */
  <T extends @Nullable Object> T callLocked(Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      unlockAndRunCallbacks();
    }
  }

  void runLocked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      unlockAndRunCallbacks();
    }
  }

  /** Defers {@code callback} to the end of the current critical section. */
  void deferCallback(Runnable callback) {
    deferredCallbacks.addLast(callback);
  }

  /** Like {@link #deferCallback}, but ahead of the callbacks that are already deferred. */
  void deferCallbackFirst(Runnable callback) {
    deferredCallbacks.addFirst(callback);
  }

  /** Blocks until no callback is running and {@code condition}, evaluated under the lock, holds. */
  void awaitQuiescence(BooleanSupplier condition) {
    lock.lock();
    try {
      while (threadsInCallbacks > 0 || !condition.getAsBoolean()) {
        quiescent.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  private void unlockAndRunCallbacks() {
    if (deferredCallbacks.isEmpty()) {
      if (threadsInCallbacks == 0) {
        quiescent.signalAll();
      }
      lock.unlock();
      return;
    }
    List<Runnable> callbacks = List.copyOf(deferredCallbacks);
    deferredCallbacks.clear();
    threadsInCallbacks++;
    lock.unlock();
    try {
      callbacks.forEach(Runnable::run);
    } finally {
      runLocked(() -> threadsInCallbacks--);
    }
  }
}
