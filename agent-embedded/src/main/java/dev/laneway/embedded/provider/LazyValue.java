package dev.laneway.embedded.provider;

import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe value that is created on first use, which keeps its classes from loading at
 * start-up.
 */
final class LazyValue<T> {
  private final Supplier<T> supplier;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile @Nullable T value;

  LazyValue(Supplier<T> supplier) {
    this.supplier = supplier;
  }

  T get() {
    T current = value;
    if (current != null) {
      return current;
    }
    lock.lock();
    try {
      current = value;
      if (current == null) {
        current = supplier.get();
        value = current;
      }
      return current;
    } finally {
      lock.unlock();
    }
  }

  Optional<T> getIfInitialized() {
    return Optional.ofNullable(value);
  }
}
